import pytest
from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- src/util/Money.java
        package util;
        public class Money { public static int round(int a) { return a; } }
        --- src/shop/Order.kt
        package shop
        class Line(val cents: Int) { fun save() {} }
        class Order(val first: Line, val lines: List<Line>) {
            constructor(line: Line) : this(line, listOf(line))
            fun save() {}
            fun add(cents: Int) {}
            fun add(code: String, count: Int, gift: Boolean = false) {}
            fun each(limit: Int, action: (Line) -> Unit) {}
            fun each(limit: Int) {}
            fun touch() = first.save()
            // -> only exact src/shop/Order.kt:Line.save
            companion object {
                fun empty(): Order = TODO()
            }
        }
        object Registry { fun find(): Order? = null }
        fun Order.archive() = save()
        // -> only exact src/shop/Order.kt:Order.save
        infix fun Order.merge(other: Order) = this
        fun audit() {}
        --- src/app/App.kt
        package app
        import shop.*
        import shop.Order.Companion.empty
        import shop.audit as inspect
        import util.Money
        open class Base { open fun close() {} }
        class App(private val order: Order) : Base() {
            override fun close() {
                super.close()
                // -> only exact src/app/App.kt:Base.close
            }
            fun run(other: Any, audit: () -> Unit) {
                order.save()
                // -> only exact src/shop/Order.kt:Order.save
                order.add("a", 2)
                // -> only exact src/shop/Order.kt:Order.add(String,Int,Boolean)
                order.each(1) { }
                // -> only exact src/shop/Order.kt:Order.each(Int,LineUnit)
                for (line in order.lines) line.save()
                // -> only exact src/shop/Order.kt:Line.save
                Order.empty().archive()
                // -> exact src/shop/Order.kt:Order.empty
                // -> exact src/shop/Order.kt:Order.archive
                empty()
                // -> exact src/shop/Order.kt:Order.empty
                Registry.find()!!.save()
                // -> only exact src/shop/Order.kt:Order.save
                (other as Line).save()
                // -> only exact src/shop/Order.kt:Line.save
                order merge order
                // -> exact src/shop/Order.kt:Order.merge
                Order(Line(1))
                // -> exact src/shop/Order.kt:Order.constructor
                order.lines.forEach { it.save() }
                // -> exact src/shop/Order.kt:Line.save
                inspect()
                // -> exact src/shop/Order.kt:audit
                audit()
                // -> none audit
                Money.round(1)
                // -> exact src/util/Money.java:Money.round
            }
        }
        """)
    )


def test_definitions(make):
    project = make("""
        --- a.kt
        /** A point. */
        @OptIn(Unsafe::class)
        data class Point
        internal constructor(
            val x: Int,
            scale: Int,
        ) {
            val size: Int get() = 1
            companion object { const val ZERO = 0 }
            fun `moves left`() {
                val local = 1
            }
        }
        @JvmName("shout") fun String.loud() = uppercase()
        @Target(CLASS)
        annotation class Marker
        typealias Points = List<Point>
        enum class Colour {
            RED
        }
        """)
    assert outline(project, "a.kt") == {
        "class:Point": (1, 13),
        "variable:Point.x": (5, 5),
        "variable:Point.size": (8, 8),
        "variable:Point.ZERO": (9, 9),
        "function:Point.moves_left": (10, 12),
        "function:String.loud": (14, 14),
        "class:Marker": (15, 16),
        "class:Points": (17, 17),
        "class:Colour": (18, 20),
        "variable:Colour.RED": (19, 19),
    }
    assert not project.status().skipped


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.kt
        @Suppress("unused")
        class A : Spec({ secret() })
        class B {
            val cached by lazy { secret() }
            val size: Int get() = secret()
            /** Adds up. */
            @Test fun sum(a: Int): Int = secret()
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        '2 @Suppress("unused") class A : Spec'
    )
    assert project.retrieve("class:B", mode="skeleton").items[0].text == (
        "3 class B\n4\tval cached\n5\tval size: Int\n7\t@Test fun sum(a: Int): Int /** Adds up. */"
    )


def test_a_soft_keyword_as_a_name_hides_no_later_method(make):
    project = make("""
        --- a.kt
        class A {
            var final = false
            val size
                @JvmName("size")
                get() = 0L
            fun first() {
                while (size == 0L && !final) {
                    final = true
                }
            }
            fun second() {
                val copy = ByteArray(1)
                get(copy)
            }
            fun third() {}
        }
        """)
    assert {"function:A.second", "function:A.third"} <= set(outline(project, "a.kt"))


def test_extensions_of_library_types_and_constructors_of_a_superclass(make):
    check(
        make("""
        --- a.kt
        import java.io.File
        fun File.sink() {}
        fun String.loud() {}
        class Pipe { fun close() {} }
        open class Base(size: Int) {
            constructor(name: String) : this(0)
        }
        class Child(name: String) : Base(0)
        fun run(file: File, name: String) {
            file.sink()
            // -> exact a.kt:File.sink
            name.loud()
            // -> exact a.kt:String.loud
            file.close()
            // -> none Pipe.close
            Child("a")
            // -> none Base.constructor
        }
        """)
    )


def test_skeleton_marks_companions_and_hides_trailing_lambdas(make):
    project = make("""
        --- a.kt
        class A {
            val task = start { secret() }
            companion object {
                fun of() = A()
            }
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 class A\n2\tval task = start {...}\n4\tcompanion fun of()"
    )


@pytest.mark.parametrize(
    "member",
    [
        "fun f() = when (x) {\n is String if one() -> 1\n else -> 2\n }",
        "fun f() = when (x) {\n A.B if (x.y && z) -> 1\n else if one() -> 2\n }",
        'fun f() = $$"$a" + one()',
        "context(log: Logger)\n fun f() = one()",
        "val f: List<Int>\n field: MutableList<Int> = one()",
        "fun f() {\n val [a, b] = one()\n (val c, val d = e) = a\n }",
        "fun f() = suspend { one() }",
        "fun f() = when (x) {\n is A\n  if x.all { it } &&\n  one() -> 1\n }",
        "fun f() {\n start(1)\n if (late) one()\n log.flush()\n\n if (a) { b -> c }\n }",
        'fun f() = one() + """say "a""""',
        "fun f(text: @Composable (Row.() -> Unit)) = one()",
    ],
)
def test_newer_syntax(make, member):
    project = make({"a.kt": f"class A {{\n {member}\n fun one() {{}}\n}}\nfun last() {{}}\n"})
    assert {each.partition(":")[2] for each in outline(project, "a.kt")} == {
        "A",
        "A.f",
        "A.one",
        "last",
    }
    assert [each.id.rpartition(":")[2] for each in project.refs("A.one").callers] == ["A.f"]
    assert not project.status().skipped


def test_an_extension_applies_where_it_is_in_scope_and_the_type_suits(make):
    check(
        make("""
        --- text/Text.kt
        package text
        import android.view.View
        class Page { fun fold() {} }
        fun Page.fold() {}
        fun String.trimmed() = this
        fun Int.trimmed() = this
        fun View.hide() {}
        fun View.show() {}
        fun View.blink() { hide() }
        // -> only exact text/Text.kt:View.hide
        val String.initial: Page get() = Page()
        --- other/Other.kt
        package other
        fun String.trimmed() = this
        --- app/App.kt
        package app
        import android.view.View
        import text.trimmed
        import text.initial
        import text.hide as conceal
        fun run(view: View, name: String) {
            "a".trimmed()
            // -> only exact text/Text.kt:String.trimmed
            name.initial.fold()
            // -> only exact text/Text.kt:Page.fold#1
            view.conceal()
            // -> exact text/Text.kt:View.hide
            view.rootView.conceal()
            // -> likely text/Text.kt:View.hide
            view.show()
            // -> none show
        }
        """)
    )


def test_lambdas_delegates_and_invoke(make):
    check(
        make("""
        --- a.kt
        class Job { var name = ""; fun start() {} }
        class Fetch { operator fun invoke(id: Int): Job = Job() }
        private fun helper() {}
        --- b.kt
        class Screen(val fetch: Fetch, val jobs: List<Job>) {
            val first by lazy { Job() }
            val state = MutableStateFlow(Job())
            val remote = client.create(Job::class.java)
            fun start() {}
            fun show(text: String) {}
            fun show(id: Int) {}
            fun watch(named: Map<String, Job>) {
                val job by state.collectAsState()
                job.start()
                // -> only exact a.kt:Job.start
                named.forEach { it.value.start() }
                // -> only exact a.kt:Job.start
                remote.start()
                // -> likely a.kt:Job.start
                show("a")
                // -> only exact b.kt:Screen.show(String)
            }
            fun run(name: Fetch) {
                fetch(1).start()
                // -> exact a.kt:Fetch.invoke
                // -> only exact a.kt:Job.start
                first.apply { start() }
                // -> only exact a.kt:Job.start
                with(first) { name(2) }
                // -> exact a.kt:Fetch.invoke
                jobs.forEach { it.let { job -> job.start() } }
                // -> only exact a.kt:Job.start
                helper()
                // -> none helper
            }
        }
        --- C.java
        class C { void run(Job job) { job.getName(); } }
        // -> exact a.kt:Job.name
        """)
    )


@pytest.mark.parametrize(
    "unknown", ["fun g(): Int | Failure = 1", "fun g() {\n    a @@ b ?! {\n      c\n    }\n  }"]
)
def test_unknown_syntax_costs_one_statement(make, unknown):
    members = ("fun f() = one()", unknown, "@Test\n  fun h() = one()", "fun one() {}")
    body = "".join(f"  {each}\n" for each in members)
    project = make({"a.kt": f"class A {{\n{body}}}\nclass Last\n"})
    assert {"function:A.f", "function:A.h", "class:Last"} <= set(outline(project, "a.kt"))
    assert [each.id.rpartition(":")[2] for each in project.refs("A.one").callers] == ["A.f", "A.h"]
    assert project.status().skipped


def test_the_callers_of_invoke_do_not_spell_it(make):
    project = make("""
        --- a.kt
        class Fetch { operator fun invoke() {} }
        class Deps(val fetch: Fetch)
        --- b.kt
        fun near(load: Fetch) = load()
        --- c.kt
        fun far(deps: Deps) = deps.fetch()
        fun other(fetch: () -> Unit) = fetch()
        """)
    callers = project.refs("Fetch.invoke").callers
    assert sorted(each.id for each in callers) == ["function:b.kt:near", "function:c.kt:far"]


def test_a_use_keeps_its_line_after_annotations(make):
    project = make("""
        --- a.kt
        @Preview
        fun one() {}
        @Preview
        fun two() {}
        fun three(name: String) = show(name.id(), "a long text that ends the line")
        fun (String).id() = 1
        """)
    assert [each.line for each in project.refs("String.id").callers] == [5]
