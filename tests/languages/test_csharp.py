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
            // -> exact Shop/Order.Rules.cs:Order.Check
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
            // -> exact Shop/Order.cs:AuditAttribute
            void Run(Order order, object other) {
                order?.Parent.Save();
                // -> only exact Shop/Order.cs:Order.Save
                order.Add("a", 2);
                // -> exact Shop/Order.cs:Order.Add(string,int,int)
                order.Log();
                // -> exact Shop/Order.cs:Entity.Log
                order.Wrap();
                // -> exact Shop/Order.Rules.cs:Gifts.Wrap
                Round(1);
                // -> exact Util/Money.cs:Money.Round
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


def test_a_project_sees_only_its_references_and_its_own_global_usings(make):
    project = make("""
        --- Core/Core.csproj
        <Project/>
        --- Core/Note.cs
        namespace Desk.Core;
        public class Note { public void Pin() {} }
        public class Tag {}
        public static class Clock { public static void Tick() {} }
        --- Data/Data.csproj
        <Project><ItemGroup>
          <ProjectReference Include="..\\Core\\Core.csproj"/>
        </ItemGroup></Project>
        --- Web/Web.csproj
        <Project><ItemGroup>
          <ProjectReference Include="../Data/Data.csproj"/>
          <Using Include="Desk.Core.Clock" Static="true"/>
        </ItemGroup></Project>
        --- Web/Usings.cs
        global using Desk.Core;
        global using Label = Desk.Core.Tag;
        --- Web/Page.cs
        namespace Web;
        class Page {
            void Show(Note note, Label label) { note.Pin(); Tick(); }
            // -> only exact Core/Note.cs:Note.Pin
            // -> exact Core/Note.cs:Tag
            // -> exact Core/Note.cs:Clock.Tick
            void Hide(Desk.Core.Note note) { note.Pin(); }
            // -> only exact Core/Note.cs:Note.Pin
        }
        --- Old/Old.csproj
        <Project/>
        --- Old/Note.cs
        namespace Desk.Core;
        public class Note { public void Pin() {} }
        class Board { Tag tag; }
        // -> none Tag
        --- Data/Row.cs
        namespace Data;
        class Row { Note note; }
        // -> none Note
        """)
    check(project)
    assert not project.refs("class:Old/Note.cs:Note").callers


def test_namespaces_nest_and_a_file_may_have_several(make):
    check(
        make("""
        --- A.cs
        namespace Shop { class Cart {} namespace Tax { class Rate {} } }
        namespace Mail { class Rate {} }
        --- Near.cs
        namespace Shop.Tax.Rules;
        class Cart {}
        --- B.cs
        namespace Shop.Tax.Forms;
        class Form {
            Cart cart;
            // -> only exact A.cs:Cart
            Rate rate;
            // -> only exact A.cs:Rate#1
            Rules.Cart other;
            // -> only exact Near.cs:Cart
        }
        """)
    )


def test_extension_methods(make):
    check(
        make("""
        --- Extras.cs
        namespace Extras;
        public interface IStore { void Find(int id); }
        public static class More {
            public static IHost Warm(this IHost host) => host;
            public static string Slug(this string text) => text;
            public static string Slug(this int number) => "";
            public static void Find(this IStore store, string name) {}
            public static T Find<T>(this IStore store, int id) => default;
            public static void Mix<T>(this IList<T> list) {}
            public static void Dump<T>(this T value) {}
        }
        --- Hidden.cs
        namespace Hidden;
        public static class Other { public static void Warm(this IHost host) {} }
        --- Use.cs
        using Extras;
        class Use {
            void Run(IHost host, IStore store, int size) {
                host.Warm().Warm();
                // -> only exact Extras.cs:More.Warm
                Host.Create().Warm();
                // -> only likely Extras.cs:More.Warm
                "a".Slug();
                // -> only exact Extras.cs:More.Slug(string)
                More.Slug(size);
                // -> only exact Extras.cs:More.Slug(int)
                store.Find(1);
                // -> only exact Extras.cs:IStore.Find
                store.Find("a");
                // -> only exact Extras.cs:More.Find(IStore,string)
                store.Find<Use>(1);
                // -> only exact Extras.cs:More.Find(IStore,int)
                store.Dump();
                // -> only exact Extras.cs:More.Dump
                new int[2].Mix();
                // -> only exact Extras.cs:More.Mix
                Random.Shared.Mix();
                // -> only likely Extras.cs:More.Mix
                size.Warm(1);
                // -> none Warm
            }
        }
        """)
    )


def test_types_that_are_not_written_and_names_that_mislead(make):
    project = make("""
        --- A.cs
        enum Colour { Red }
        class Pen { public Pen(int size) {} public int Width { get; set; } public void Dip() {} }
        partial class Desk(Pen spare) { }
        --- B.cs
        partial class Desk {
            int Width { get; set; }
            Colour Colour { get; set; }
            // -> only exact A.cs:Colour
            void Run(List<Pen> pens, Dictionary<string, Pen> named, object[] all) {
                Draw(Colour.Red);
                // -> only exact A.cs:Colour
                Pen pen = new(1) {
                // -> exact A.cs:Pen.Pen
                    Width = 2 };
                spare.Dip();
                // -> only exact A.cs:Pen.Dip
                pens.Where(each => each.Dip());
                // -> only exact A.cs:Pen.Dip
                if (named.TryGetValue("a", out var found)) found.Dip();
                // -> only exact A.cs:Pen.Dip
                foreach (var pair in named) pair.Value.Dip();
                // -> only exact A.cs:Pen.Dip
                all.OfType<Pen>().First().Dip();
                // -> only exact A.cs:Pen.Dip
            }
        }
        """)
    check(project)
    assert [each.line for each in project.refs("Pen.Width").callers] == [10]
    assert not project.refs("Desk.Width").callers


def test_extension_blocks(make):
    project = make("""
        --- A.cs
        class Pen { public void Dip() {} }
        static class Pens {
            extension(Pen pen) {
                public void Refill(int drops) { pen.Dip(); }
                // -> only exact A.cs:Pen.Dip
                public bool IsDry => true;
            }
        }
        --- B.cs
        class Desk {
            bool Run(Pen pen) {
                pen.Refill(1);
                // -> only exact A.cs:Pens.Refill
                return pen.IsDry;
                // -> only exact A.cs:Pens.IsDry
            }
        }
        """)
    check(project)


def test_a_property_of_a_library_base_and_a_primary_constructor(make):
    check(
        make("""
        --- A.cs
        class User {}
        record Tags(string[] Names) { public Tags(string name) : this([name]) {} }
        static class Claims { public static void Device(this ClaimsPrincipal user) {} }
        --- B.cs
        class Page : ControllerBase {
            void Run(string[] names) {
                User.Device();
                // -> only likely A.cs:Claims.Device
                // -> none User
                new Tags(names);
                // -> likely A.cs:Tags.Tags
            }
        }
        """)
    )
