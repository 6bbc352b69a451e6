from support.references import check


def test_objects_hooks_and_stores(make):
    check(
        make("""
        --- lib.tsx
        import { createContext, memo, useCallback, useContext } from 'react'
        import { defineStore } from 'pinia'
        import { create } from 'zustand'
        export function useAuth() {
          function signOut() {}
          const signIn = useCallback(() => {}, [])
          return { signOut, enter: signIn }
        }
        export class Cart { add() {} }
        export class Box<T> { open(): T { return null } }
        const Context = createContext<Cart | null>(null)
        export const useCart = () => useContext(Context)
        export const useCount = create((set) => ({ bump: () => set({}) }))
        export const useUser = defineStore('user', { actions: { load() {} } })
        function Row() {}
        export default memo(Row)
        --- Chart.tsx
        export default function Chart() {}
        export function print() {}
        --- app.tsx
        import { lazy } from 'react'
        import Line, { useAuth, useCart, useCount, useUser, Box, Cart } from './lib'
        const Lazy = lazy(() => import('./Chart'))
        async function run(box: Box<Cart>, boxes: import('./lib').Box<string>[]) {
          const { signOut: leave, enter } = useAuth()
          leave(enter())
          // -> exact lib.tsx:useAuth.signOut
          // -> exact lib.tsx:useAuth.signIn
          useCart().add()
          // -> exact lib.tsx:Cart.add
          box.open().add()
          // -> exact lib.tsx:Cart.add
          boxes.forEach((each) => each.open())
          // -> exact lib.tsx:Box.open
          useCount.getState().bump(useUser().load())
          // -> exact lib.tsx:useCount.bump
          // -> exact lib.tsx:useUser.load
          import('./Chart').then(({ print }) => print())
          // -> exact Chart.tsx:print
          return <Line><Lazy /></Line>
          // -> exact lib.tsx:Row
          // -> exact Chart.tsx:Chart
        }
        --- A.vue
        <script>
        export default {
          mounted() { this.reload() },
          // -> exact A.vue:reload
          methods: { reload() {} },
        }
        </script>
        """)
    )


def test_forms_of_commonjs(make):
    check(
        make("""
        --- named.js
        module.exports = function ship() {}
        --- instance.js
        class Mailer { send() {} }
        module.exports = new Mailer()
        --- listed.js
        module.exports = { ...require('./wrapped'), save() {} }
        --- wrapped.js
        exports.list = guard(() => {})
        function hidden() {}
        Object.assign(exports, { shown: hidden })
        --- grown.js
        var api = exports = module.exports = {}
        api.start = function () {}
        --- app.js
        const { send } = require('./instance')
        const { save, list, shown } = require('./listed')
        require('./named')(send(), save(), list(), shown())
        // -> exact named.js:ship
        // -> exact instance.js:Mailer.send
        // -> exact listed.js:save
        // -> exact wrapped.js:list
        // -> exact wrapped.js:hidden
        require('./grown').start()
        // -> exact grown.js:api.start
        """)
    )


def test_aliases_of_tools(make):
    check(
        make("""
        --- node/package.json
        {"imports": {"#lib/*": "./lib/*.js"}}
        --- node/lib/a.ts
        export function a() {}
        --- node/main.ts
        import { a } from '#lib/a'
        a()
        // -> exact node/lib/a.ts:a
        --- deno/deno.json
        {"imports": {"@/": "./src/"}}
        --- deno/src/a.ts
        export function a() {}
        --- deno/main.ts
        import { a } from '@/a.ts'
        a()
        // -> exact deno/src/a.ts:a
        --- vite/vite.config.ts
        export default { resolve: { alias: [
          { find: '@', replacement: fileURLToPath(new URL('./src', import.meta.url)) },
        ] } }
        --- vite/src/a.ts
        export function a() {}
        --- vite/main.ts
        import { a } from '@/a'
        a()
        // -> exact vite/src/a.ts:a
        --- kit/svelte.config.js
        export default {}
        --- kit/src/lib/a.ts
        export function a() {}
        --- kit/src/main.ts
        import { a } from '$lib/a'
        a(useCart())
        // -> exact kit/src/lib/a.ts:a
        // -> none useCart
        --- nuxt/nuxt.config.ts
        export default {}
        --- nuxt/app/composables/cart.ts
        export const useCart = () => {}
        --- nuxt/app/main.ts
        useCart()
        // -> exact nuxt/app/composables/cart.ts:useCart
        """)
    )
