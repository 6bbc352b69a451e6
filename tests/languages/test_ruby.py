from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- lib/logging.rb
        module Logging
          def log(text); end
        end
        --- lib/order.rb
        class Line
          def save; end
        end
        class Record
          def close; end
        end
        class Order < Record
          include Logging
          LIMIT = 3
          def initialize
            @line = Line.new
          end
          class << self
            def empty
              new
              # -> exact lib/order.rb:Order.initialize
            end
          end
          def save
            log "saved"
            # -> likely lib/logging.rb:Logging.log
            @line.save
            # -> only exact lib/order.rb:Line.save
            valid?
            # -> exact lib/order.rb:Order.valid?
          end
          def valid?(save = nil)
            save
            # -> none Order.save
          end
          def total=(cents); end
          def finish
            close
            # -> exact lib/order.rb:Record.close
          end
        end
        --- app.rb
        order = Order.new
        # -> likely lib/order.rb:Order.initialize
        order.save
        # -> only likely lib/order.rb:Order.save
        order.total = Order::LIMIT
        # -> likely lib/order.rb:Order.total
        Order.empty
        # -> likely lib/order.rb:Order.empty
        --- spec/order_spec.rb
        RSpec.describe Order do
          let(:order) { Order.new }
          # -> likely lib/order.rb:Order
          context "when new" do
            it "is there" do
              expect(order).to be
              # -> exact spec/order_spec.rb:describe_Order.order
            end
          end
        end
        """)
    )


def test_requires_lead_to_files_on_the_load_path(make):
    project = make(
        {
            "lib/shop/cart.rb": "",
            "lib/shop/json.rb": "",
            "bin/helper.rb": "",
            "bin/run.rb": 'require "shop/cart"\nrequire "json"\nrequire_relative "helper"\n',
        }
    )
    importers = {
        path: [each.id for each in project.refs(f"file:{path}").importers]
        for path in ("lib/shop/cart.rb", "lib/shop/json.rb", "bin/helper.rb")
    }
    assert importers == {
        "lib/shop/cart.rb": ["file:bin/run.rb"],
        "lib/shop/json.rb": [],
        "bin/helper.rb": ["file:bin/run.rb"],
    }


def test_definitions(make):
    project = make("""
        --- a.rb
        module Shop
          # A cart.
          class Web::Cart
            # Its lines.
            attr_reader :owner
            def self.load(id)
              local = 1
            end
            private def check; end
            alias verify check
          end
          Point = Struct.new(:x) do
            def norm = x
          end
        end
        describe "a cart" do
          it "adds up" do
          end
        end
        """)
    assert outline(project, "a.rb") == {
        "class:Shop": (1, 15),
        "class:Shop.Web.Cart": (2, 11),
        "function:Shop.Web.Cart.owner": (4, 5),
        "function:Shop.Web.Cart.load": (6, 8),
        "function:Shop.Web.Cart.check": (9, 9),
        "function:Shop.Web.Cart.verify": (10, 10),
        "class:Shop.Point": (12, 14),
        "function:Shop.Point.norm": (13, 13),
        "class:describe_a_cart": (16, 19),
        "function:describe_a_cart.it_adds_up": (17, 18),
    }


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.rb
        class A < B
          TASK = -> { secret }
          # Adds up.
          def sum(a, b = 1)
            # Not its documentation.
            secret
          end
          def twice(a) = secret
          def nothing; end
        end
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 class A < B\n"
        "2\tTASK = ...\n"
        "4\tdef sum(a, b = 1) # Adds up.\n"
        "8\tdef twice(a) =\n"
        "9\tdef nothing"
    )


def test_super_calls_the_inherited_method_of_the_same_name(make):
    check(
        make("""
        --- a.rb
        class Record
          def close; end
        end
        class Order < Record
          def close
            super
            # -> only exact a.rb:Record.close
          end
        end
        """)
    )


def test_reopened_modules_and_calls_without_parentheses(make):
    check(
        make("""
        --- lib/shop.rb
        module Shop
          module Web; end
        end
        --- lib/shop/line.rb
        module Shop
          class Line
            def save; end
            def discount; end
          end
        end
        --- lib/shop/web/cart.rb
        class Shop::Web::Cart
          attr_reader :line
          def initialize
            @line = Shop::Line.new
          end
          def save
            line.save
            # -> exact lib/shop/web/cart.rb:Shop.Web.Cart.line
            # -> only likely lib/shop/line.rb:Shop.Line.save
          end
        end
        --- lib/shop/checkout.rb
        module Shop
          class Checkout
            def run(item)
              Web::Cart.new.line.save
              # -> only likely lib/shop/line.rb:Shop.Line.save
              item.discount
              # -> likely lib/shop/line.rb:Shop.Line.discount
            end
          end
        end
        """)
    )


def test_skeleton_tells_attributes_and_singleton_methods(make):
    project = make("""
        --- a.rb
        class A
          attr_accessor :size
          class << self
            def load; end
          end
          private def check; end
        end
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 class A\n2\tattr_accessor :size\n4\tclass << self; def load\n6\tprivate def check"
    )


def test_methods_named_by_symbols(make):
    check(
        make("""
        --- app/base.rb
        class Base
          def log_in; end
          def guest?; end
          def fail_softly; end
        end
        --- app/member.rb
        class Member < ActiveRecord::Base
          has_many :entries
          has_one :boss, class_name: "Member"
          def vote; end
          def nickname; end
        end
        --- app/entry.rb
        class Entry < ActiveRecord::Base
          belongs_to :member
          scope :counted, -> { where(counted: true) }
          scope :recent, -> { counted.limit(3) }
          # -> exact app/entry.rb:Entry.counted
          delegate :nickname, to: :member, prefix: true
          # -> likely app/member.rb:Member.nickname
          def vote; end
          def cast
            member.boss.vote
            # -> only likely app/member.rb:Member.vote
            member.entries.where(a: 1).recent.first.vote
            # -> only exact app/entry.rb:Entry.vote
            member.public_send(:vote, 1)
            # -> only likely app/member.rb:Member.vote
            member.try("vote")
            # -> only likely app/member.rb:Member.vote
            anything.map(&:nickname)
            # -> likely app/member.rb:Member.nickname
            show(member_nickname:)
            # -> exact app/entry.rb:Entry.member_nickname
            show(:vote, with: :vote)
            # -> none vote
          end
        end
        --- app/votes_controller.rb
        class VotesController < Base
          before_action :log_in, only: %i[create], unless: :guest?
          # -> likely app/base.rb:Base.log_in
          # -> likely app/base.rb:Base.guest?
          # -> exact app/votes_controller.rb:VotesController.create
          rescue_from Oops, with: :fail_softly
          # -> likely app/base.rb:Base.fail_softly
          def create; end
          def recount; end
        end
        --- app/admin/votes_controller.rb
        module Admin
          class VotesController
            def create; end
          end
        end
        --- config/routes.rb
        Rails.application.routes.draw do
          post "/votes" => "votes#create"
          # -> only likely app/votes_controller.rb:VotesController.create
          resources :votes, only: :create do
            # -> only likely app/votes_controller.rb:VotesController.create
            get :recount, on: :member
            # -> likely app/votes_controller.rb:VotesController.recount
          end
          namespace :admin do
            post "v", to: "votes#create"
            # -> only likely app/admin/votes_controller.rb:Admin.VotesController.create
          end
        end
        """)
    )


def test_a_symbol_or_string_after_a_keyword_names_no_method(make):
    project = make("""
        --- a.rb
        class A
          def one
            yield :two
            each { next "two" }
            return "two"
          end
          def two; end
        end
        """)
    assert not project.status().skipped
    assert not project.refs("A.two").callers
