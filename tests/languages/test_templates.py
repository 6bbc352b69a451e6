import pytest
from support import ids
from support.references import check, outline

VUE = """
--- song.ts
export class Song { play() {} stop() {} skip() {} rate() {} }
export function euro(n: number) { return n }
--- SongRow.vue
<script setup>
</script>
--- List.vue
<template>
  <!-- {{ buy() }} -->
  -> none buy
  <button @click="buy" title="euro(1)">ü</button>
  -> exact List.vue:buy
  -> none euro
  <song-row :key="each.play()" v-for="(each, at) in songs" @x="at > 1 && each.stop(); buy()">
  -> exact SongRow.vue
  -> exact song.ts:Song.play
  -> exact song.ts:Song.stop
    <template #cell="{ euro }">{{ euro(1) }}<br></template>
    -> none euro
    {{
      euro(2) < 3 }}
    -> exact song.ts:euro
  </song-row>
  {{ current.skip() }} {{ first.rate() }} {{ each.play() }}
  -> exact song.ts:Song.skip
  -> exact song.ts:Song.rate
  -> none play
</template>
<script setup lang="ts" generic="T extends Map<string, T>">
import { ref } from 'vue'
import { euro, Song } from './song'
import SongRow from './SongRow.vue'
defineProps<{ first: Song }>()
const songs: Song[] = []
const current = ref<Song>()
function buy() { return "</template>" }
</script>
<style>a { b: c }</style>
--- Options.vue
<template><a @click="save" :b="total">{{ load() }}</a></template>
-> exact Options.vue:save
-> exact Options.vue:total
-> exact Options.vue:setup.load
<script>
export default defineComponent({
  setup() { function load() {}; return { load } },
  computed: { total() {} },
  methods: { save() {} },
})
</script>
--- site/nuxt.config.ts
export default {}
--- site/components/base/BaseButton.vue
<template><button/></template>
--- site/components/form/Field.vue
<template><input></template><script>export default defineComponent({ props: {} })</script>
--- site/pages/index.vue
<template><base-button/><LazyFormField/></template>
-> exact site/components/base/BaseButton.vue
-> exact site/components/form/Field.vue
"""

BRACES = """
--- lib.ts
export class Song { play() {} }
export function euro(n: number) { return n }
export function tip(node) {}
export function songs(): Song[] {}
export const cart = writable([])
--- Row.svelte
<p>It's {1}</p>
--- List.svelte
<script lang="ts">
  import { euro, tip, songs, cart } from './lib'
  import Row from './Row.svelte'
  function buy() {}
</script>
<p use:tip on:click={() => { buy() }} class="a {euro(1) > 2 ? '}' : ''}">It's {$cart}</p>
-> exact lib.ts:tip
-> exact List.svelte:buy
-> exact lib.ts:euro
{#each songs() as song, at (song.id)}
  {@const euro = song.play()}
  -> exact lib.ts:Song.play
  {#if euro(1)}<Row />{:else if at}b{:else}c{/if}
  -> none euro
  -> exact Row.svelte
{/each}
{#await buy() then done}{done}{:catch}no{/await}
{#snippet price(n)}{euro(n)}{/snippet}
{@render price(2)} <!-- {buy()} -->
-> exact List.svelte:price
-> none buy
<style>p { color: red }</style>
--- Card.astro
<div><slot /></div>
--- page.astro
---
import { euro, songs, tip } from './lib'
import Card from './Card.astro'
function link(n: number) { return euro(n) }
---
<ul>{songs().map((song) => (
  <li>It's <br> <Card a={link(1)} /> {song.play() && <b>don't {euro(2)}</b>}</li>))}</ul>
  -> exact Card.astro
  -> exact page.astro:link
  -> exact lib.ts:Song.play
  -> exact lib.ts:euro
<script>tip(1)</script>
-> exact lib.ts:tip
"""

DJANGO = """
--- shop/models.py
class Line:
    def total(self): ...
class Order:
    def total(self): ...
    def rows(self) -> list[Line]: ...
    def is_late(self): ...
def title(): ...
--- shop/templatetags/money.py
@register.filter(name="euro")
def as_euro(value): ...
@register.simple_tag
def badge(order): ...
--- shop/views.py
def detail(request):
    return render(request, "shop/order.html", {})
    # -> exact shop/templates/shop/order.html
class Listing:
    template_name = "base.html"
    # -> exact templates/base.html
def export():
    page("shop/row.html")
--- templates/base.html
<script src="{% static 'js/app.js' %}"></script>
{% block body %}<a onclick="toggle(this)">{% endblock %}
-> likely static/js/app.js:toggle
--- static/js/app.js
function toggle() {}
--- shop/templates/shop/row.html
<tr></tr>
--- shop/templates/shop/order.html
{% extends "base.html" %}{% load money %}
-> exact templates/base.html
ü {{ order.total|euro }} {{ title }} {% badge order %}
-> only likely shop/models.py:Order.total
-> likely shop/templatetags/money.py:as_euro
-> likely shop/templatetags/money.py:badge
-> none title
{% for each in order.rows %}{{ each.total }}{% include "shop/row.html" with a="base.html" %}
-> only likely shop/models.py:Line.total
-> exact shop/templates/shop/row.html
-> none base.html
{% endfor %}{% if object.is_late %}{% endif %}
-> likely shop/models.py:Order.is_late
{# {{ order.total }} #}{% comment %}{{ order.total }}{% endcomment %}
-> none total
<script>function grow(n) { return {{ order.id }} + n.total() }
// -> none total
grow({% if a %}1{% endif %})</script>
-> exact shop/templates/shop/order.html:grow
--- templates/forms.j2
{% macro field(name) -%}
  <input name="{{ name }}">
{%- endmacro %}
--- templates/page.j2
{% from "forms.j2" import field as input %}{% import "forms.j2" as forms %}
{{ input("a") }}
-> likely templates/forms.j2:field
{{ forms.field("a") }}
-> likely templates/forms.j2:field
"""

RAILS = """
--- app/models/account.rb
class Account
  def interest; end
  def balance; end
end
class Loan
  def balance; end
end
--- app/helpers/money_helper.rb
module MoneyHelper
  def euro(n); end
end
--- app/controllers/accounts_controller.rb
class AccountsController
# -> exact app/views/accounts/new.html.erb
  def show
  # -> exact app/views/accounts/show.html.erb
    @debt = Loan.new
  end
  def update
    render :show, status: 422
    # -> exact app/views/accounts/show.html.erb
  end
end
--- app/views/accounts/show.html.erb
ü <%= euro(@debt.balance) # in cents %> <%# euro(1) %>
-> likely app/helpers/money_helper.rb:MoneyHelper.euro
-> only likely app/models/account.rb:Loan.balance
<% list.each do |account| -%>
  <%= render "row", account: account %> <%= render partial: "shared/rule" %>
  -> exact app/views/accounts/_row.html.erb
  -> exact app/views/shared/_rule.html.erb
<%= render @accounts %> <%= loan.interest %>
-> likely app/views/accounts/_account.html.erb
-> none interest
<% end %><%%= euro(2) %>
-> none euro
--- app/views/accounts/_row.html.erb
<% case account.balance %>
-> only likely app/models/account.rb:Account.balance
<% when 0 %>none<% end %>
--- app/views/accounts/_account.html.erb
<hr>
--- app/views/accounts/new.html.erb
<hr>
--- app/views/shared/_rule.html.erb
<hr>
--- app/components/badge.rb
class Badge < ViewComponent::Base
# -> exact app/components/badge.html.erb
  def colour; end
end
--- app/components/badge.html.erb
<b class="<%= colour %>">
-> likely app/components/badge.rb:Badge.colour
"""

LARAVEL = """
--- app/Order.php
<?php
namespace App;
class Order { function total() {} static function open() {} function isLate() {} }
class Line { function total() {} }
function euro($n) {}
function show() { return view('orders.show'); }
// -> exact resources/views/orders/show.blade.php
--- resources/views/layout.blade.php
@yield('body') me@example.com(1)
--- resources/views/components/forms/field.blade.php
<input>
--- resources/views/orders/show.blade.php
@extends('layout')
-> exact resources/views/layout.blade.php
ü {{$order->total()}}{!! euro(1) !!}
-> only likely app/Order.php:Order.total
-> likely app/Order.php:euro
@foreach (\\App\\Order::open() as $each)
-> likely app/Order.php:Order.open
  <x-forms.field :value="$each->isLate()" />
  -> exact resources/views/components/forms/field.blade.php
  -> likely app/Order.php:Order.isLate
@endforeach
{{-- {{ euro(2) }} --}} @{{ euro(3) }}
-> none euro
@php $a = euro(4); @endphp @if ($a == ')') @endif
-> likely app/Order.php:euro
"""

GO = """
--- go.mod
module shop
--- shop.go
package shop
type Feed struct{}
func (f Feed) Title() string { return "" }
func (f Feed) Older(days int) bool { return true }
type Entry struct{}
func (e Entry) Title() string { return "" }
func euro(n int) {}
func total() {}
func show() { view.Render("feeds") }
// -> exact templates/views/feeds.html
func load() { template.ParseFiles("templates/menu.tmpl") }
// -> exact templates/menu.tmpl
--- templates/menu.tmpl
{{ define "menu" }}{{ if .a }}<nav>{{ else }}{{ end }}
{{ end }}
--- templates/views/feeds.html
{{ template "menu" . }} {{ .total | euro }} {{/* euro */}}
-> likely templates/menu.tmpl:menu
-> likely shop.go:euro
-> none total
{{- range .feeds -}}{{ .Title }}
-> only likely shop.go:Feed.Title
{{ with $.entry }}{{ .Title }}{{ end }}
-> only likely shop.go:Entry.Title
{{ end }}{{ if .Older 3 }}{{ end }}
-> likely shop.go:Feed.Older
"""

SPRING = """
--- src/main/java/shop/Pet.java
package shop;
class Pet { String getName() {} boolean isNew() {} int age(int year) {} }
class Owner { String getName() {} java.util.List<Pet> getAnimals() {} }
--- src/main/java/shop/Owners.java
package shop;
@Controller class Owners {
  static final String FORM = "owners/show";
  String show() { return "owners/show"; }
  // -> exact src/main/resources/templates/owners/show.html
  String edit() { return FORM; }
  // -> exact src/main/resources/templates/owners/show.html
}
--- src/main/resources/templates/fragments/layout.html
<html th:fragment="layout"></html>
--- src/main/resources/templates/owners/show.html
<html th:replace="~{fragments/layout :: layout (~{::body})}">
-> exact src/main/resources/templates/fragments/layout.html
<table th:object="${owner}"><td th:text="*{name}" title="${pet.name}"/>
-> only likely src/main/java/shop/Pet.java:Owner.getName
<tr th:each="each, row : ${owner.animals}"><td th:text="${#strings.trim(each.name)}"/>
-> likely src/main/java/shop/Pet.java:Owner.getAnimals
-> only likely src/main/java/shop/Pet.java:Pet.getName
<td th:if="${each?.new}">[[${each.age(1)}]]</td></tr></table>
-> likely src/main/java/shop/Pet.java:Pet.isNew
-> likely src/main/java/shop/Pet.java:Pet.age
"""

RAZOR = """
--- Shop.cs
namespace Shop;
class Line { public int Total() => 1; }
class Order { public int Total() => 1; public List<Line> Rows() => null; }
class OrdersController { object Index() => View(); object Other() => View("Index"); }
// -> exact Views/Orders/Index.cshtml
--- Views/Shared/_Row.cshtml
<tr></tr>
--- Views/Orders/Index.cshtml
@model Shop.Order
@{
    var sum = Model.Total();
    // -> only likely Shop.cs:Order.Total
}
ü me@example.com @* @Model.Total() *@
-> none Total
@foreach (var each in Model.Rows()) {
  <td>@each.Total(). <partial name="_Row" /></td>
  -> only likely Shop.cs:Line.Total
  -> exact Views/Shared/_Row.cshtml
}
--- Pages/About.cshtml.cs
class AboutModel : PageModel {}
// -> exact Pages/About.cshtml
--- Pages/About.cshtml
@page
--- Badge.razor
<b>@Text</b>
--- Counter.razor
@inject Order Current
<button @onclick="Add">@(Current.Total() + 1)</button><Badge Text="a" />
-> exact Counter.razor:Counter.Add
-> only likely Shop.cs:Order.Total
-> likely Badge.razor:Badge
@code {
    void Add() { if (true) { Current.Rows(); } }
    // -> likely Shop.cs:Order.Rows
}
"""

HTML = """
--- web/lib.js
export function draw() {}
--- web/plain.js
function shout() {}
--- web/index.html
<script src="plain.js"></script><script type="application/json">{"draw": draw()}</script>
-> none draw
<script type="module">
import { draw } from './lib.js'
function start() { draw() } // ü
// -> exact web/lib.js:draw
</script><!-- <script>start()</script> -->
-> none start
<a onclick="start(); shout()">
-> exact web/index.html:start
-> exact web/plain.js:shout
"""
FIXTURES = {
    "vue": VUE,
    "svelte and astro": BRACES,
    "django": DJANGO,
    "rails": RAILS,
    "laravel": LARAVEL,
    "go": GO,
    "spring": SPRING,
    "razor": RAZOR,
    "html": HTML,
}


@pytest.mark.parametrize("name", FIXTURES)
def test_references(make, name):
    project = make(FIXTURES[name])
    check(project)
    assert not [each for each in project.retrieve(".", budget=10**5).items if each.remark]


@pytest.mark.parametrize(
    ("fixture", "typed", "user"),
    [
        (SPRING, "Pet.isNew", "file:src/main/resources/templates/owners/show.html"),
        (DJANGO, "as_euro", "file:shop/templates/shop/order.html"),
        (BRACES, "cart", "file:List.svelte"),
        (RAILS, "MoneyHelper.euro", "file:app/views/accounts/show.html.erb"),
    ],
    ids=["getter", "renamed filter", "store", "helper"],
)
def test_a_template_is_found_as_a_user_under_another_spelling(make, fixture, typed, user):
    assert [each.id for each in make(fixture).refs(typed).callers] == [user]


@pytest.mark.parametrize(
    ("fixture", "path", "users"),
    [
        (DJANGO, "shop/templates/shop/order.html", ["detail"]),
        (DJANGO, "shop/templates/shop/row.html", ["export?", "shop/templates/shop/order.html"]),
        (
            RAILS,
            "app/views/accounts/show.html.erb",
            ["AccountsController.show", "AccountsController.update"],
        ),
        (VUE, "site/components/base/BaseButton.vue", ["site/pages/index.vue"]),
    ],
    ids=["rendered", "included and named", "by convention", "auto-imported"],
)
def test_the_callers_of_a_template_are_what_renders_it(make, fixture, path, users):
    reply = make(fixture).refs(f"file:{path}")
    found = [e.id.rpartition(":")[2] + "?" * (e.confidence == "likely") for e in reply.callers]
    assert sorted(found) == users
    assert not reply.importers


def test_macros_and_script_functions_have_ids(make):
    assert outline(make(DJANGO), "templates/forms.j2") == {"function:field": (1, 3)}
    assert outline(make(GO), "templates/menu.tmpl") == {"function:menu": (1, 2)}


def test_broken_templates_are_searched_as_text(make):
    damage = "{% for {{ <a b=' <% ( @if ( {#each \"\n@code { <script> ${ [[ {{ end }} <!-- {"
    suffixes = "vue svelte astro erb blade.php cshtml razor html j2 tmpl"
    files = {f"a.{each}": f"{damage * 50}\nneedle\n{damage}" for each in suffixes.split()}
    files["th.html"] = f'<a th:text="${{a">{damage} needle'
    files["go.html"] = '{{ define "a" }}{{ range $ := . }}{{ $ }}{{ . }}{{ template }} needle'
    project = make(files)
    found = project.query("needle", regex=True, limit=99, budget=10**5)
    assert {each.split(":")[1] for each in ids(found)} == set(files)
    assert not [
        each for each in project.retrieve(".", mode="list").items if "parser" in each.remark
    ]
