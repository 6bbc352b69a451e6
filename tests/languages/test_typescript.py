from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- tsconfig.json
        {
          // comments and trailing commas are allowed here
          "extends": "./tsconfig.base",
          "include": ["src/**/*", ],
        }
        --- tsconfig.base.json
        {"compilerOptions": {"baseUrl": ".", /* where */ "paths": {"@/*": ["src/*"],},}}
        --- packages/money/package.json
        {"name": "@shop/money", "main": "dist/index.js"}
        --- packages/money/src/index.ts
        export function round(a: number) { return a }
        --- src/stock.ts
        import { Order } from './index'
        export class Stock {
          get(key: string): Order { return null! }
          save() {}
        }
        export default function open(): Stock { return new Stock() }
        --- src/order.ts
        export interface Saver { save(): void }
        export class Base { check() {} }
        export class Order extends Base {
          constructor(private stock: import_.Stock) { super() }
          check() {
            super.check()
            // -> only exact src/order.ts:Base.check
          }
          save() {
            save()
            // -> only exact src/order.ts:save
            this.stock.save()
            // -> only exact src/stock.ts:Stock.save
          }
        }
        export const save = () => {}
        import * as import_ from './stock.js'
        --- src/inner.ts
        export * from './order'
        export { Stock as Inventory } from './stock'
        --- src/index.ts
        export * from './inner'
        --- src/View.tsx
        export const Row = () => <div />
        export function View() {
          return <Row />
          // -> exact src/View.tsx:Row
        }
        --- src/app.ts
        import { round } from '@shop/money'
        import { Inventory, Order, save as persist, type Saver } from '@/index'
        import start from './stock'
        export function run(order: Order | null, many: Inventory[], { one }: Holder, saver: Saver) {
          order!.save()
          // -> only exact src/order.ts:Order.save
          new Inventory().get('a').check()
          // -> only exact src/order.ts:Order.check
          start().save()
          // -> exact src/stock.ts:open
          // -> only exact src/stock.ts:Stock.save
          for (const each of many) each.save()
          // -> only exact src/stock.ts:Stock.save
          one.save()
          // -> only exact src/order.ts:Order.save
          saver.save()
          // -> only exact src/order.ts:Saver.save
          many.forEach(persist)
          // -> exact src/order.ts:save
          new Map().get(round(1))
          // -> none Stock.get
          // -> exact packages/money/src/index.ts:round
          many.map(round => round())
          // -> none round
        }
        interface Holder { one: Order }
        """)
    )


def test_commonjs_references(make):
    check(
        make("""
        --- lib/cart.js
        function Cart() {}
        Cart.prototype.total = function () {}
        Cart.prototype.pay = function () {
          this.total()
          // -> exact lib/cart.js:Cart.total
        }
        module.exports = Cart
        --- lib/util.js
        exports.round = function (a) { return a }
        function floor() {}
        module.exports.down = floor
        --- lib/whole.js
        module.exports = function () {}
        --- app.js
        const Cart = require('./lib/cart')
        const { round, down: lower } = require('./lib/util')
        const util = require('./lib/util')
        const whole = require('./lib/whole')
        new Cart().pay()
        // -> exact lib/cart.js:Cart.pay
        round(lower())
        // -> exact lib/util.js:round
        // -> exact lib/util.js:floor
        util.round(whole())
        // -> exact lib/util.js:round
        // -> exact lib/whole.js:default
        """)
    )


def test_every_form_of_function_is_a_function(make):
    project = make("""
        --- a.js
        /** Adds. */
        export const add = (a, b) => a + b
        exports.sub = function () {}
        Cart.prototype.total = function () {}
        export default function () {}
        class Box {
          #secret() {}
          handle = () => {}
        }
        const api = {
          fetch() {},
        }
        const LIMIT = 3
        """)
    assert outline(project, "a.js") == {
        "function:add": (1, 2),
        "function:sub": (3, 3),
        "function:Cart.total": (4, 4),
        "function:default": (5, 5),
        "class:Box": (6, 9),
        "function:Box.#secret": (7, 7),
        "function:Box.handle": (8, 8),
        "variable:api": (10, 12),
        "function:api.fetch": (11, 11),
        "variable:LIMIT": (13, 13),
    }
    assert project.retrieve("add", mode="skeleton").items[0].text == (
        "2 export const add = (a, b) => /** Adds. */"
    )
    assert project.retrieve("function:a.js:Box.#secret").items[0].text == "  #secret() {}"


def test_script_blocks_of_components_keep_their_lines(make):
    project = make("""
        --- money.ts
        export function round() {}
        --- Cart.vue
        <template><p>{{ total() }}</p></template>
        <script setup lang="ts" generic="T extends Array<string>">
        import { round } from './money'
        function total(): number {
          return round()
          // -> exact money.ts:round
        }
        </script>
        --- Row.svelte
        <script>
          export function open() {}
        </script>
        <p>function no() {}</p>
        """)
    check(project)
    assert outline(project, "Cart.vue") == {"function:total": (4, 7)}
    assert outline(project, "Row.svelte") == {"function:open": (2, 2)}


def test_what_a_module_only_imports_does_not_hide_what_it_exports(make):
    check(
        make("""
        --- core.ts
        export function run() {}
        export interface Mixed { first: number; act(): void }
        --- own.ts
        export function run() {}
        --- index.ts
        import { run } from './own'
        export * from './core'
        --- app.ts
        import { run, Mixed } from './index'
        function main(mixed: Mixed) {
          run()
          // -> only exact core.ts:run
          mixed.act()
          // -> only exact core.ts:Mixed.act
        }
        """)
    )


def test_function_expressions_with_a_name_of_their_own(make):
    project = make("""
        --- a.js
        export default isSupported && function send(config) {
          return new Promise(function dispatch(resolve) {
            resolve(config)
          })
        }
        const named = function other() {}
        """)
    assert project.retrieve("dispatch").items[0].id == "function:a.js:send.dispatch"
    assert outline(project, "a.js") == {"function:send": (1, 5), "function:named": (6, 6)}
