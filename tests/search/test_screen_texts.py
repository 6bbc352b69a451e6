"""A text on the screen leads to its translation key, and on to the code that shows it."""

import json

import pytest
from support import ids

from context_aware.errors import IdError
from context_aware.reply.codebase import has_line

SHOWN = "Your basket is empty"


def xcstrings(key, **texts):
    units = {name: {"stringUnit": {"value": text}} for name, text in texts.items()}
    strings = {"": {}, key: {"localizations": units}}
    return json.dumps(
        {"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : ")
    )


# A catalogue with its text, and a file whose second line shows that text.
KINDS = {
    "json": (
        "locales/en.json",
        f'{{\n"cart": {{\n"none": "{SHOWN}"\n}}\n}}',
        "a.ts",
        't("cart.none")',
    ),
    "namespace": (
        "locales/en/shop.json",
        f'{{\n"no_items": "{SHOWN}"\n}}',
        "a.ts",
        "t('shop:no_items')",
    ),
    "plural": ("i18n/en.json", f'{{\n"items_zero": "{SHOWN}"\n}}', "a.ts", "t('items', { count })"),
    "scope": (
        "messages/en.json",
        f'{{"Cart": {{"none": "{SHOWN}"}}}}',
        "a.ts",
        "useTranslations('Cart')('none')",
    ),
    "built": ("lang/en.json", f'{{\n"state.none": "{SHOWN}"\n}}', "a.ts", "t(`state.${name}`)"),
    "module": (
        "i18n/en.ts",
        f"export default {{\n  cart: {{ none: '{SHOWN}' }},\n}}",
        "a.ts",
        "t('cart.none')",
    ),
    "view": (
        "config/locales/en.yml",
        f"en:\n  carts:\n    list:\n      none: >\n        {SHOWN}\n",
        "app/views/carts/_list.html.erb",
        '<%= t(".none") %>',
    ),
    "php": (
        "lang/en/cart.php",
        f"<?php\nreturn [\n  'none' => '{SHOWN}',\n];",
        "a.blade.php",
        "@lang('cart.none')",
    ),
    "android": (
        "res/values/strings.xml",
        '<resources>\n<string name="none">Your <b>basket</b> is empty.</string>\n</resources>',
        "res/layout/a.xml",
        '<TextView text="@string/none"/>',
    ),
    "xcode": (
        "L.xcstrings",
        xcstrings("cart.is-%@", en="Your basket is %@"),
        "A.swift",
        'Text("cart.is-\\(x)")',
    ),
    "strings": ("en.lproj/L.strings", f'"cart.none" = "{SHOWN}";', "A.swift", 'Text("cart.none")'),
    "gettext": (
        "locale/en/LC_MESSAGES/a.po",
        'msgid "Nothing in it"\nmsgstr ""\n"Your basket "\n"is empty"\n',
        "a.py",
        '_("Nothing in it")',
    ),
    "spring": ("messages.properties", f"none={SHOWN}", "a.html", '<p th:text="#{none}"></p>'),
    "resx": (
        "R.resx",
        f'<root>\n<data name="None"><value>{SHOWN}</value></data>\n</root>',
        "A.cs",
        "var a = R.None;",
    ),
    "icu": (
        "l10n/app_en.arb",
        f'{{\n"items": "{{n, plural, =0{{{SHOWN}}} other{{# items}}}}"\n}}',
        "a.dart",
        "var a = l10n.items(2);",
    ),
}
DECOY = {"basket.py": "def empty_basket(text, screen):\n    return 'none'\n"}


def shows(reply, path, line):
    return any(item.path == path and has_line(item, line) for item in reply.items)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_catalogue_leads_to_the_use(make, kind):
    catalogue, entries, path, use = KINDS[kind]
    project = make(DECOY | {catalogue: entries, path: f"\n{use}\n"})
    for format in ("xml", "brief"):
        asked = project.discover(f'Where does the text "{SHOWN}" come from?', format=format)
        assert {item.path for item in asked.items} == {catalogue, path}
        assert shows(asked, path, 2)
        assert shows(project.query(SHOWN, format=format), path, 2)
        assert shows(project.discover(f"“{SHOWN}” is cut off on phones", format=format), path, 2)
    if kind not in ("module", "scope"):  # whose keys have no line of their own
        assert [(each.path, each.line) for each in project.refs(SHOWN).callers] == [(path, 2)]


@pytest.fixture
def shop(make):
    def texts(removed, pay):
        return json.dumps({"cart": {"removed": removed, "pay": pay, "old": "Long gone"}}, indent=1)

    files = {
        f"locales/{each}.json": texts("Removed {name} from the basket", "Pay")
        for each in ("fr", "it", "kaa", "pt-BR", "en")
    }
    files["locales/de.json"] = texts("{name} wurde aus dem Korb entfernt", "Bezahlen")
    files["locales/ja.json"] = texts("{name}をかごから削除しました", "支払う")
    files["cart.ts"] = "export function remove() {\n  toast(t('cart.removed'))\n}\n"
    files["pay.ts"] = "export function pay() {\n  return t('cart.pay')\n}\n"
    files["tests/cart.test.ts"] = "expect(t('cart.removed'))\n"
    return make(files)


@pytest.mark.parametrize(
    "text",
    [
        "Removed Green tea from the basket",
        "REMOVED TEA FROM THE BASKET!",
        "from the basket",
        "Tee wurde aus dem Korb entfernt",
        "かごから削除しました",
    ],
)
def test_a_text_is_found_as_the_screen_has_it(shop, text):
    assert "function:cart.ts:remove" in ids(shop.query(text))[:2]
    assert "function:cart.ts:remove" in ids(shop.discover(f'where is "{text}" shown'))


def test_the_translations_of_a_catalogue_count_as_one_file(shop):
    pack = shop.discover("A removed line stays in the basket")
    assert [each.path for each in pack.files if "locales" in each.path] == ["locales/en.json"]
    found = shop.query("basket removed")
    assert {each.path for each in found.items if "locales" in each.path} == {"locales/en.json"}
    assert shop.discover("Reword locales/fr.json").files[0].path == "locales/fr.json"
    assert len(shop.query("Long gone", literal=True).items) == 7


def test_refs_of_a_key_has_its_uses_and_says_when_there_is_none(shop):
    found = shop.refs("cart.removed")
    assert [(each.id, each.confidence) for each in found.callers] == [
        ("function:cart.ts:remove", "likely"),
        ("file:tests/cart.test.ts", "likely"),
    ]
    assert [each.path for each in found.tests] == ["tests/cart.test.ts"]
    assert "No line spells `cart.old`" in shop.refs("locales/en.json:cart").render()
    assert "no code was found to use this key" in shop.query("Long gone").render()
    assert "function:cart.ts:remove" in ids(shop.query("cart.removed"))
    with pytest.raises(IdError, match="unknown id"):
        shop.refs("No such text")


def test_code_with_the_name_stays_first(shop):
    assert ids(shop.query("pay"))[0] == "function:pay.ts:pay"
    assert ids(shop.query("Pay"))[:2] == [
        "function:pay.ts:pay",
        "variable:locales/en.json:cart.pay",
    ]


def test_a_relative_key_belongs_to_its_own_view_and_action(make):
    project = make("""
        --- config/locales/en.yml
        en:
          carts:
            create:
              done: Basket made
        --- app/controllers/carts_controller.rb
        class CartsController
          def create = t(".done")
          def destroy = t(".done")
        end
        --- app/views/orders/create.html.erb
        <%= t(".done") %>
        """)
    assert [each.line for each in project.refs("carts.create.done").callers] == [2]


def test_a_text_without_a_catalogue_is_found_where_it_is_written(make):
    project = make(
        DECOY
        | {
            "a.html": "<p>\n  Your basket\n  is empty.\n</p>\n<b>Added {{ n }} items</b>\n",
            "b.js": "// Your basket is empty\nconst name = 'your-basket-is-empty'\n",
        }
    )
    assert ids(project.discover(f'where is "{SHOWN}" shown')) == ["file:a.html"]
    assert shows(project.query("Added 12 items"), "a.html", 5)


def test_a_gettext_translation_is_read_though_it_is_not_indexed(make):
    project = make(
        {
            "locale/de/LC_MESSAGES/a.po": 'msgid "Hello %(name)s again"\nmsgstr "Grüß dich"\n',
            "a.py": 'def greet():\n    return _("Hello %(name)s "\n             "again")\n',
        }
    )
    assert "function:a.py:greet" in ids(project.query("Grüß dich"))
    assert "function:a.py:greet" in ids(project.discover('where does "Grüß dich" come from'))


def test_a_large_string_catalog_is_read_in_every_language(make):
    catalog = xcstrings("cart.none", de="Der Korb ist leer", en=SHOWN, fr="vide " * 450_000)
    project = make({"L.xcstrings": catalog, "A.swift": 'let a = Text("cart.none")\n'})
    assert shows(project.query("Der Korb ist leer"), "A.swift", 1)


def test_code_in_a_folder_of_languages_is_no_catalogue(make):
    project = make(
        {"lang/de/Rules.php": "<?php\nclass Rules {\n  function f() {\nreturn [];\n} }\n"}
    )
    assert ids(project.retrieve(["Rules.f"])) == ["function:lang/de/Rules.php:Rules.f"]


def test_a_broken_catalogue_is_still_searched(make):
    files = {
        f"{kind}{cut}/{path}": entries[: len(entries) * cut // 5] + '\n needle "\\ud800'
        for kind, (path, entries, _, _) in KINDS.items()
        for cut in range(6)
    }
    project = make(files)
    assert "the parser" not in repr(project.status())
    found = project.query("needle", limit=999, mode="list", budget=10**6)
    assert {item.path for item in found.items} == files.keys()
