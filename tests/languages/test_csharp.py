from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- Shop/Order.cs
        namespace Shop.Sales;
        public class AuditAttribute {}
        public class Entity { public Entity(int id) {} public void Log() {} }
        public partial class Order : Entity {
            public Order(int id) : base(id) {}
            // -> exact Shop/Order.cs:Entity.Entity
            public Order Parent { get; set; }
            public void Save() { Check(); }
            // -> likely Shop/Order.Rules.cs:Order.Check
            public void Add(int cents) {}
            public void Add(string code, int count = 1, int tax = 0) {}
        }
        --- Shop/Order.Rules.cs
        namespace Shop.Sales {
            public partial class Order { void Check() {} }
            public static class Gifts { public static void Wrap(this Order order) {} }
        }
        --- Util/Money.cs
        namespace Util;
        public static class Money { public static int Round(int a) => a; }
        --- App/Program.cs
        using Shop.Sales;
        using static Util.Money;
        namespace App;
        class Draft { public void Save() {} }
        class Program {
            List<Draft> drafts;
            [Audit]
            // -> likely Shop/Order.cs:AuditAttribute
            void Run(Order order, object other) {
                order?.Parent.Save();
                // -> only likely Shop/Order.cs:Order.Save
                order.Add("a", 2);
                // -> likely Shop/Order.cs:Order.Add(string,int,int)
                order.Log();
                // -> likely Shop/Order.cs:Entity.Log
                order.Wrap();
                // -> likely Shop/Order.Rules.cs:Gifts.Wrap
                Round(1);
                // -> likely Util/Money.cs:Money.Round
                foreach (var each in drafts) each.Save();
                // -> only exact App/Program.cs:Draft.Save
                var draft = new Draft();
                draft.Save();
                // -> only exact App/Program.cs:Draft.Save
                if (other is Draft found) found.Save();
                // -> only exact App/Program.cs:Draft.Save
            }
        }
        """)
    )


def test_definitions(make):
    project = make("""
        --- A.cs
        namespace N;
        /// <summary>A thing.</summary>
        public class A {
            const int Limit = 3;
            public event Action Changed;
            public int Size { get; init; }
            ~A() {}
            public int this[int at] => at;
            public static A operator +(A a, A b) => a;
            public static implicit operator int(A a) => 1;
            [Obsolete]
            void Add(int a) {}
            void Add(params string[] a)
        #if FAST
                => Go();
        #else
                {}
        #endif
        }
        record Point(
            int X);
        enum Colour {
            Red }
        delegate void Handler(int a);
        """)
    assert outline(project, "A.cs") == {
        "class:A": (2, 19),
        "variable:A.Limit": (4, 4),
        "variable:A.Changed": (5, 5),
        "function:A.Size": (6, 6),
        "function:A.~A": (7, 7),
        "function:A.this": (8, 8),
        "function:A.operator+": (9, 9),
        "function:A.operator_int": (10, 10),
        "function:A.Add(int)": (11, 12),
        "function:A.Add(string[])": (13, 15),
        "class:Point": (20, 21),
        "variable:Point.X": (21, 21),
        "class:Colour": (22, 23),
        "variable:Colour.Red": (23, 23),
        "class:Handler": (24, 24),
    }
    assert not project.status().skipped


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- A.cs
        class A {
            Action task = () => { Secret(); };
            A() : this(Secret()) { Secret(); }
            int Size => Secret();
            int Count { get { return Secret(); } }
            /// <summary>
            /// Adds to <see cref="Size"/>.
            /// </summary>
            [Pure]
            public int Sum(int a) => Secret();
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 class A\n"
        "2\tAction task = ...\n"
        "3\tA()\n"
        "4\tint Size\n"
        "5\tint Count\n"
        "10\t[Pure] public int Sum(int a) /// Adds to Size."
    )
