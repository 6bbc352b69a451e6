from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- Sources/Order.swift
        protocol Priced { func price() -> Int }
        class Order {
            var total = 0
            init(total: Int) {}
            func save() {}
        }
        --- Sources/Order+Gift.swift
        extension Order {
            func wrap() { save() }
            // -> likely Sources/Order.swift:Order.save
            struct Note {
                func text() {}
                func show() { text() }
                // -> exact Sources/Order+Gift.swift:Order.Note.text
            }
        }
        --- Sources/App.swift
        struct Draft {
            func save() {}
            func add(_ cents: Int) {}
            func add(code: String, count: Int, then: () -> Void) {}
        }
        func latest() -> Draft? { nil }
        func run(order: Order, drafts: [Draft]) {
            order.wrap()
            // -> only likely Sources/Order+Gift.swift:Order.wrap
            _ = Order(total: 1)
            // -> likely Sources/Order.swift:Order.init
            for one in drafts { one.save() }
            // -> only exact Sources/App.swift:Draft.save
            guard let draft = latest() else { return }
            draft.save()
            // -> only exact Sources/App.swift:Draft.save
            draft.add(code: "a", count: 1) {}
            // -> only exact Sources/App.swift:Draft.add(code,count,then)
            let save = {}
            save()
            // -> none save
        }
        """)
    )


def test_definitions(make):
    project = make("""
        --- A.swift
        /// A thing.
        @MainActor
        final class A {
            let size: Int
            var isEmpty: Bool { size == 0 }
            init?(size: Int) {}
            deinit {}
            subscript(at: Int) -> Int { at }
            #if os(Linux)
            static func == (a: A, b: A) -> Bool { true }
            #endif
        }
        protocol Store {
            associatedtype Item
            var count: Int { get }
            func save(_ item: Item)
        }
        extension A: Store {
            func save(_ item: Int) {}
            func save(to path: String) -> Result<Void, Never> { .success(()) }
        }
        enum Colour {
            case red
            case mixed(Int) }
        typealias Things = [A]
        """)
    assert outline(project, "A.swift") == {
        "class:A": (1, 12),
        "variable:A.size": (4, 4),
        "function:A.isEmpty": (5, 5),
        "function:A.init": (6, 6),
        "function:A.deinit": (7, 7),
        "function:A.subscript": (8, 8),
        "function:A.==": (10, 10),
        "class:Store": (13, 17),
        "class:Store.Item": (14, 14),
        "function:Store.count": (15, 15),
        "function:Store.save": (16, 16),
        "function:A.save(Int)": (19, 19),
        "function:A.save(to)": (20, 20),
        "class:Colour": (22, 24),
        "variable:Colour.red": (23, 23),
        "variable:Colour.mixed": (24, 24),
        "class:Things": (25, 25),
    }
    assert not project.status().skipped


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- A.swift
        struct A {
            let task = { secret() }
            lazy var made: Int = { secret() }()
            var size: Int { secret() }
            var count: Int { didSet { secret() } }
            /// Adds up.
            @discardableResult
            func sum(_ a: Int) throws -> Int { secret() }
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 struct A\n"
        "2\tlet task = ...\n"
        "3\tlazy var made: Int = {...}()\n"
        "4\tvar size: Int\n"
        "5\tvar count: Int\n"
        "8\t@discardableResult func sum(_ a: Int) throws -> Int /// Adds up."
    )


def test_extensions_of_library_types(make):
    check(
        make("""
        --- Extras.swift
        extension String {
            func slug() -> String { self }
            func title() -> String { slug() }
            // -> only exact Extras.swift:String.slug
        }
        extension Int { func slug() -> String { "" } }
        extension View { func card() -> some View { self } }
        --- Use.swift
        func run(name: String) {
            name.slug()
            // -> only likely Extras.swift:String.slug
            Text("a").padding().card()
            // -> only likely Extras.swift:View.card
        }
        """)
    )
