"""A skeleton has what a class declares besides its members."""


def skeleton(project, id_):
    return project.retrieve([id_], mode="skeleton").items[0].text


def test_the_statements_of_a_class_body_are_in_its_skeleton(make):
    project = make("""
        --- order.rb
        class Order < Base
          include Priced
          has_many :lines
          validates :total, # never free
            presence: true
          after_save do |order|
            order.announce
          end
          private
          def announce
            notify :all
          end
        end
        --- A.php
        <?php
        class A {
            use Priced, Dated;
        }
        """)
    for id_ in ("order.rb", "Order"):
        lines = skeleton(project, id_).split("\n")
        assert [line.split("\t")[0] for line in lines[1:]] == ["2", "3", "4", "6", "9", "10"]
        assert "4\tvalidates :total, presence: true" in lines
        assert "6\tafter_save do |order| ..." in lines
    assert skeleton(project, "class:A").endswith("\n3\tuse Priced, Dated")


def test_annotations_keep_their_arguments(make):
    project = make("""
        --- Pets.java
        class Pets {
          @GetMapping(
            value = "/owners/{ownerId}/pets/{petId}/edit", // the form
            produces = "text/html")
          void edit() {}
          @Scheduled(cron = "0 0 * * * *") void purge() {}
        }
        """)
    path = 'value = "/owners/{ownerId}/pets/{petId}/edit"'
    assert f'@GetMapping({path}, produces = "text/html") void edit()' in skeleton(
        project, "class:Pets"
    )
    assert f"@GetMapping({path}, ...) void edit()" in skeleton(project, "Pets.java")
    assert '@Scheduled(cron = "0 0 * * * *")' in skeleton(project, "Pets.java")


def test_a_small_class_is_whole_if_its_own_statements_match(make):
    project = make("""
        --- token.rb
        class Token
          before_save do
            self.token = nil if expired
          end

          def token = super
        end
        """)
    pack = project.discover("An expired token is kept in token.rb")
    assert [(item.id, item.mode) for item in pack.items] == [("class:token.rb:Token", "full")]
