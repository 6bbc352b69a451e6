import pytest
from support.references import check, outline


def skeleton(project, path):
    return project.retrieve(path, mode="skeleton").items[0].text


def test_references(make):
    project = make("""
        --- include/shop/cart.h
        #define MAX(a, b) ((a) > (b) ? (a) : (b))
        enum state { OPEN, PAID };
        typedef struct cart_s { int total; struct cart_s *next; } cart_t;
        int cart_add(cart_t *cart, int cents);
        --- src/cart.c
        #include "shop/cart.h"
        static int clamp(int cents) { return MAX(cents, 0); }
        // -> likely include/shop/cart.h:MAX
        int cart_add(cart_t *cart, int cents) {
        // -> likely include/shop/cart.h:cart_t
            cart->next->total += clamp(cents);
            // -> only exact src/cart.c:clamp
            return PAID;
        }
        --- app/main.c
        #include <shop/cart.h>
        static int clamp(int a) { return a; }
        int run(int (*clamp)(int)) {
            cart_add(0, 1);
            // -> likely src/cart.c:cart_add
            // -> likely include/shop/cart.h:cart_add
            return clamp(1);
            // -> none clamp
        }
        """)
    check(project)

    def users(target):
        return {(each.path, each.line) for each in project.refs(target).callers}

    assert users("variable:cart_t.total") == {("src/cart.c", 6)}
    assert users("variable:state.PAID") == {("src/cart.c", 8)}
    includers = project.refs("include/shop/cart.h").importers
    assert {each.path for each in includers} == {"src/cart.c", "app/main.c"}


def test_definitions(make):
    project = make("""
        --- a.c
        #define LIMIT 3 /* items */
        #define TWICE(x) /* not safe */ \\
            ((x) + (x))
        typedef struct {
            char tag[4];
            void (*on_close)(int);
        } item;
        typedef int (*compare)(item *, item *);
        static const char *names[] = {"a"};
        /* Finds one. */
        item **find(const char *name);
        void (*handler(int signal))(int) {
            int local = 0;
        }
        """)
    assert outline(project, "a.c") == {
        "variable:LIMIT": (1, 1),
        "function:TWICE": (2, 3),
        "class:item": (4, 7),
        "variable:item.tag": (5, 5),
        "variable:item.on_close": (6, 6),
        "class:compare": (8, 8),
        "variable:names": (9, 9),
        "function:find": (10, 11),
        "function:handler": (12, 14),
    }


@pytest.mark.parametrize(
    ("head", "shown"),
    [
        ("LIB_API size_t f(int a)", "size_t f(int a)"),
        ("MEM_STATIC U32 f(int a)", "U32 f(int a)"),
        ("static int __init f(void)", "static int f(void)"),
        ("asmlinkage long f(char __user *p)", "long f(char *p)"),
        ("PUBLIC(item *) f(int a UNUSED)", "item * f(int a)"),
        ('DEPRECATED("use g()") struct item *f(void) NO_THROW', "struct item *f(void)"),
        ("int EXPORT f OF((int a))", "int f (int a)"),
        ("SYSCALL_DEFINE2(f, unsigned int, fd, char __user *, to)", "SYSCALL_DEFINE2 f()"),
    ],
)
def test_macros_hide_no_function(make, head, shown):
    project = make(f"""
        --- a.c
        BEGIN_DECLS

        {head} {{ for_each(a, b) {{ secret(); }} }}
        EXPORT_SYMBOL(f);
        int last(void) {{ return 0; }}
        END_DECLS
        """)
    assert skeleton(project, "a.c") == f"3 {shown}\n5 int last(void)"
    assert not project.status().skipped


def test_conditionals_may_split_a_declaration(make):
    project = make("""
        --- a.h
        #ifdef __cplusplus
        extern "C" {
        #endif
        #if WIDE
        int open_file(long path) {
        #else
        int open_file(char path) {
        #endif
            return 0;
        }
        #if 0
        it's not code {
        #elif UNIX
        void on_unix(void);
        #else
        void elsewhere(void);
        #endif
        /* Closes it. */
        LIB_API
        void close_file(void);
        #ifdef __cplusplus
        }
        #endif
        """)
    assert outline(project, "a.h") == {
        "function:open_file": (5, 10),
        "function:on_unix": (14, 14),
        "function:elsewhere": (16, 16),
        "function:close_file": (18, 20),
    }
    assert not project.status().skipped


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.c
        #define CALL(x) secret(x)
        typedef struct { int x, y; } point;
        /* sum() :
         * Adds up. */
        int sum(int a, /* first */
                int b) { return secret(); }
        """)
    assert skeleton(project, "a.c") == (
        "1 #define CALL(x)\n"
        "2 typedef struct {...} point\n"
        "2\tx, y\n"
        "5 int sum(int a, int b) // Adds up."
    )


def test_a_missing_brace_hides_no_later_function(make):
    project = make("""
        --- a.c
        void first(void) {
            if (ready) {
                go();
        }
        LIB_API void second(void) {
        }
        """)
    assert set(outline(project, "a.c")) == {"function:first", "function:second"}
    assert [each.path for each in project.status().skipped] == ["a.c"]


def test_thousands_of_unclosed_braces_end_the_parsing(make):
    """Read to its end, this file takes the parser longer than a worker is given."""
    project = make({"a.c": "void first(void) {}\nvoid f(void) {\n" + "a = {\n" * 12_000})
    assert "function:first" in outline(project, "a.c")
    assert [each.reason for each in project.status().skipped] == [
        "parsed in part: over 500 unclosed braces, so no definitions after line 502"
    ]


def test_conflict_markers_hide_nothing(make):
    project = make(
        {
            "a.c": "<<<<<<< HEAD\nint ours(void) { return 1; }\n=======\n"
            "int theirs(void) { return 2; }\n>>>>>>> topic\nitem last(void) { return 3; }\n"
        }
    )
    assert set(outline(project, "a.c")) == {"function:ours", "function:theirs", "function:last"}
    assert "conflict markers" in project.status().skipped[0].reason


def test_runs_of_constants(make):
    project = make("""
        --- a.h
        /* The first. */
        #define ONE     ( 1 << 0 )  /* low */
        #  define TWO   0x2UL       // next

        #define THREE (ONE | TWO)
        #define GUARD
        #define NAME "a  b"
        struct port {
        #define BUSY 4
            int state; };
        #if 0
        #define DEAD 5
        #endif
        int ready(void) { return THREE; }
        """)
    assert [each.line for each in project.refs("variable:THREE").callers] == [14]
    assert outline(project, "a.h") == {
        "variable:ONE": (1, 2),
        "variable:TWO": (3, 3),
        "variable:THREE": (5, 5),
        "variable:NAME": (7, 7),
        "class:port": (8, 10),
        "variable:port.BUSY": (9, 9),
        "variable:port.state": (10, 10),
        "function:ready": (14, 14),
    }
    assert "#define ONE (1 << 0) // The first." in skeleton(project, "variable:ONE")
    assert skeleton(project, "variable:TWO").endswith("#define TWO 0x2UL")


def test_annotations_are_no_names_and_no_errors(make):
    project = make("""
        --- a.c
        struct frame {
            unsigned :0; group(addresses, int from;
                int to;);
            char tail[] ALIGN_ATTRIBUTE;
            int (*read)(void __iomem *at);
        } __packed;
        static const int sizes[] __initconst = {
            1, 2,
        };
        static struct ops ops = {
            SLEEP_OPS(stop, start)
            .name = PREFIX NAME "ops",
        };
        extern struct frame *find(struct key __user *);
        noinline static struct frame *__find_slowly(int key) {
            for_each_frame(each)
                if (each) { return container_of(each, struct frame, tail); }
                // -> exact a.c:frame
        }
        static ATTRIBUTE(frames, 0444, __find_slowly);
        // -> exact a.c:__find_slowly
        on_load(find)
        on_exit(find)
        """)
    check(project)
    assert outline(project, "a.c") == {
        "class:frame": (1, 6),
        "variable:frame.from": (2, 2),
        "variable:frame.to": (3, 3),
        "variable:frame.tail": (4, 4),
        "variable:frame.read": (5, 5),
        "variable:sizes": (7, 9),
        "variable:ops": (10, 13),
        "function:find": (14, 14),
        "function:__find_slowly": (15, 19),
    }
    assert not project.status().skipped


def test_a_list_that_is_never_closed_is_reported(make):
    project = make(
        {
            "a.c": "int first(int a {\n    return 1;\n}\nint last(void) {\n    return 2;\n}\n",
            "b.c": "int sizes[] = {1, 2;\nint last(void) {\n    return 2;\n}\n",
        }
    )
    assert [each.path for each in project.status().skipped] == ["a.c", "b.c"]


def test_a_name_comes_from_a_file_that_is_in_sight(make):
    project = make("""
        --- include/errors.h
        #define NO_MEMORY 12
        void release(void *p);
        --- drivers/old/compat.h
        #define NO_MEMORY 1
        #define QUIRK 1
        --- drivers/shared/quirks.h
        #define QUIRK 2
        --- drivers/other/other.c
        static void release(void *p) {}
        struct page { int own; };
        --- mm/memory.c
        void release(void *p) {}
        --- include/page.h
        struct page { int flags; };
        --- drivers/net/card.c
        #include "../shared/quirks.h"
        int probe(struct page *page) {
            release(page);
            return QUIRK - NO_MEMORY;
        }
    """)
    assert sorted(project.retrieve("probe").items[0].dependencies) == [
        "class:include/page.h:page",
        "function:include/errors.h:release",
        "function:mm/memory.c:release",
        "variable:drivers/shared/quirks.h:QUIRK",
        "variable:include/errors.h:NO_MEMORY",
    ]


def test_each_of_many_definitions_has_the_callers_of_their_name(make):
    files = {f"arch/cpu{n}/setup.c": "void setup(void) {}\n" for n in range(5)}
    files["include/setup.h"] = "void setup(void);\n"
    files["init/main.c"] = "void boot(void) { setup(); }\nvoid run(void (*setup)()) { setup(); }\n"
    project = make(files)
    callers = project.refs("function:arch/cpu3/setup.c:setup").callers
    assert [(each.id, each.confidence) for each in callers] == [
        ("function:init/main.c:boot", "likely")
    ]
    assert project.retrieve("boot").items[0].dependencies == ("function:include/setup.h:setup",)


def test_a_variable_does_not_hide_the_struct_of_its_name(make):
    project = make("""
        --- page.h
        struct page { int flags; };
        --- other.c
        int page;
        --- main.c
        int probe(struct page *page) { return page->flags; }
    """)
    found = project.retrieve("probe").items[0].dependencies
    assert found == ("class:page.h:page", "variable:page.h:page.flags")


def test_a_macro_may_end_a_do_loop(make):
    source = "void a(void) {\n\tdo {\n\t\tb();\n\t} while_each_thread(g, t);\n\tb();\n}\n"
    source += "static int after(void)\n{\n\treturn 0;\n}\n"
    assert outline(make({"a.c": source}), "a.c") == {
        "function:a": (1, 6),
        "function:after": (7, 10),
    }


def test_a_typedef_in_sight_wins_over_a_macro_out_of_sight(make):
    project = make("""
        --- common/mem.h
        typedef unsigned U32;
        struct level;
        --- common/old.h
        #define U32 old_u32
        --- state/state.h
        int level;
        --- new/new.c
        #include "../common/mem.h"
        int fresh(void) { U32 x = level; return x; }
        --- old/old.c
        #include "../common/old.h"
        int aged(void) { U32 x = 1; return x; }
    """)
    fresh, aged = project.retrieve(["fresh", "aged"]).items
    assert fresh.dependencies == ("class:common/mem.h:U32", "variable:state/state.h:level")
    assert aged.dependencies == ("variable:common/old.h:U32",)


def test_a_call_through_a_pointer_may_reach_what_is_stored_in_it(make):
    project = make("""
        --- ops.h
        struct ops { const char *name; int (*open)(void); int (*close)(void); };
        struct device { int id; struct ops ops; };
        --- disk.c
        #include "ops.h"
        static int named(void) { return 0; }
        static int placed(void) { return 0; }
        static int nested(void) { return 0; }
        static int assigned(void) { return 0; }
        static int closer(void) { return 0; }
        static int step(void) { return 0; }
        static int hooked(void) { return 0; }
        struct ops all[] = {{.open = named, .close = closer}, {"b", &placed}};
        struct device disk = {1, {.open = nested}};
        int (*steps[])(void) = {step};
        int (*hook)(void) = hooked;
        void setup(struct device *d) { d->ops.open = assigned; }
        void tick(int i) { steps[i](); }
        void fire(void) { (*hook)(); }
        --- core.c
        #include "ops.h"
        int start(struct ops *ops) { return ops->open(); }
        int can_start(struct ops *ops) { return ops->open != 0; }
        """)

    def guessed_callers(name):
        callers = project.refs(f"function:{name}").callers
        return {each.id.rpartition(":")[2] for each in callers if each.confidence == "likely"}

    opening = {"named", "placed", "nested", "assigned"}
    assert all(guessed_callers(name) == {"start"} for name in opening)
    assert [guessed_callers(n) for n in ("closer", "step", "hooked")] == [set(), {"tick"}, {"fire"}]
    callees = [each for each in project.refs("start").callees if each.id.startswith("function:")]
    assert {(each.id, each.confidence) for each in callees} == {
        (f"function:disk.c:{name}", "likely") for name in opening
    }


def test_a_file_of_numbers_to_include_is_no_syntax_error(make):
    project = make({"table.h": "0x01, 0x02, 0x03,\n" * 50, "one.h": "#define ONE 1\n"})
    assert not project.status().skipped
    assert set(outline(project, "one.h")) == {"variable:ONE"}
