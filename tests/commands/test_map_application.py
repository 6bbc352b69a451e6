"""What a map says about an application, and what it spares the reader."""


def tree(reply):
    return next(item.text for item in reply.items if item.id == "file:.")


RAILS = """
--- Gemfile
gem "rails"
--- config.ru
run Rails.application
--- config/routes.rb
resources :shows, only: %i[index show]
--- config/initializers/patch.rb
module Rails
  def self.hosted? = true
end
--- app/models/application_record.rb
class ApplicationRecord < ActiveRecord::Base; end
--- app/models/seat.rb
class Seat < ApplicationRecord
  def log = Rails.logger
end
--- app/models/show.rb
class Show < ApplicationRecord
  def log = Rails.logger
end
--- app/controllers/shows_controller.rb
class ShowsController
  def index = Show.all
  def show = Rails.cache
end
--- db/schema.rb
create_table "shows"
"""


def test_it_names_the_framework_the_start_the_routes_and_the_data_model(make):
    reply = make(RAILS).map()
    assert tree(reply).split("\n")[1:6] == [
        "entry points: config.ru",
        "built on: Rails",
        "2 routes, in config/routes.rb: /shows 2",
        "data model, in app/models/: Show, Seat",
        "schema: db/schema.rb",
    ]
    assert any("map --routes" in each for each in reply.notices)


def test_a_patch_of_a_library_s_module_is_not_central(make):
    names = [item.name for item in make(RAILS).map().items if item.kind == "class"]
    assert "Show" in names
    assert "Rails" not in names


def test_a_library_is_not_built_on_itself_and_its_models_are_no_data_model(make):
    files = {
        "flask/__init__.py": "",
        "flask/app.py": "import flask\n",
        "flask/models/linear.py": "class Ridge(Model): ...\n",
    }
    text = tree(make(files).map())
    assert "built on" not in text
    assert "data model" not in text


def test_locales_and_migrations_are_not_opened(make):
    files = {f"app/part{n}.py": "x = 1\n" * 30 for n in range(3)}
    files |= {f"app/migrations/00{n}_step.py": "x = 1\n" * 200 for n in range(20)}
    files |= {f"app/locale/{code}/formats.py": "x = 1\n" * 200 for code in ("de", "fr", "pt_BR")}
    text = tree(make(files).map())
    assert "part0.py" in text
    assert "_step" not in text
    assert "formats" not in text


def test_an_author_and_a_row_of_links_describe_nothing(make):
    files = {
        "README.md": "English &nbsp;| [Deutsch](de.md) | [Español](es.md)\n\n"
        "See the slides here: [old slides](slides.pdf)\n\nSells seats for shows.\n",
        "Shows.java": "/**\n * @author Ann\n */\nclass Shows {}\n",
    }
    reply = make(files).map()
    assert reply.items[0].text == "Sells seats for shows."
    assert "@author" not in tree(reply)


def test_a_version_catalog_spells_out_a_build_script_s_aliases(make):
    files = {
        "build.gradle.kts": "dependencies {\n  implementation(libs.bundles.room)\n"
        "  implementation(libs.ok.http)\n}\n",
        "gradle/libs.versions.toml": '[libraries]\nok-http = "org.ok:http:1"\n'
        'a = {module = "androidx.room:runtime"}\nb = {group = "androidx.room", name = "ktx"}\n'
        '[bundles]\nroom = ["a", "b"]\n',
    }
    reply = make(files).map()
    assert reply.items[0].text == "dependencies: androidx.room:runtime, :ktx, org.ok:http"
