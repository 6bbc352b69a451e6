from support.references import check, outline

SHOP = """
    --- Cargo.toml
    [workspace]
    --- stock/Cargo.toml
    [package]
    name = "shop-stock"
    --- stock/src/lib.rs
    mod shelf;
    pub mod util;
    pub use shelf::{Saver, Shelf as Inventory};
    --- stock/src/util/mod.rs
    pub fn save() {}
    --- stock/src/shelf.rs
    use crate::util::{self, save};
    /// Holds things.
    #[derive(Clone)]
    pub struct Shelf<T> {
        items: Vec<Item>,
    }
    pub struct Item;
    pub trait Saver {
        fn save(&self);
        fn save_twice(&self) {}
    }
    impl<T> Saver for Shelf<T> {
        fn save(&self) {
            save();
            // -> only exact stock/src/util/mod.rs:save
            super::util::save();
            // -> only exact stock/src/util/mod.rs:save
            for item in self.items.iter() { item.save(); }
            // -> only exact stock/src/shelf.rs:Item.save
        }
    }
    impl<T> Shelf<T> {
        pub fn open() -> Result<Self, String> { todo!() }
        pub fn get(&self) -> Option<&Item> { None }
    }
    impl Item {
        pub fn save(&self) {}
    }
    --- app/src/main.rs
    use shop_stock::{Inventory, Saver};
    use std::collections::HashMap;
    fn run(saver: Box<dyn Saver>, prices: HashMap<u8, u8>) {
        let shelf = Inventory::open()?;
        // -> exact stock/src/shelf.rs:Shelf.open
        shelf.clone().save_twice();
        // -> exact stock/src/shelf.rs:Saver.save_twice
        if let Some(item) = shelf.get() { item.save() }
        // -> only exact stock/src/shelf.rs:Item.save
        let shelf = shelf.get().unwrap();
        assert!(shelf.save());
        // -> only exact stock/src/shelf.rs:Item.save
        saver.save();
        // -> only exact stock/src/shelf.rs:Saver.save
        prices.get(&1);
        // -> none Shelf.get
    }
    mod tests {
        use super::*;
        #[test]
        fn runs() { run() }
        // -> exact app/src/main.rs:run
    }
    """


def test_references(make):
    check(make(SHOP))


def test_methods_are_named_by_their_impl_type(make):
    assert outline(make(SHOP), "stock/src/shelf.rs") == {
        "class:Shelf": (2, 6),
        "variable:Shelf.items": (5, 5),
        "class:Item": (7, 7),
        "class:Saver": (8, 11),
        "function:Saver.save": (9, 9),
        "function:Saver.save_twice": (10, 10),
        "function:Shelf.save": (13, 20),
        "function:Shelf.open": (23, 23),
        "function:Shelf.get": (24, 24),
        "function:Item.save": (27, 27),
    }


def test_impls_are_subtypes_and_inline_tests_are_tests(make):
    project = make(SHOP)
    assert [each.id for each in project.refs("class:Saver").subtypes] == [
        "class:stock/src/shelf.rs:Shelf"
    ]
    assert [each.id for each in project.refs("Saver.save").subtypes] == [
        "function:stock/src/shelf.rs:Shelf.save"
    ]
    assert [each.id for each in project.refs("run").tests] == [
        "function:app/src/main.rs:tests.runs"
    ]


def test_code_inside_macros(make):
    project = make("""
        --- src/lib.rs
        pub struct Dir;
        impl Dir { pub fn create(&self) -> bool { true } }
        pub struct Rival;
        impl Rival { pub fn create(&self) {} }
        const NAME: &str = concat!("a", "b");
        when_enabled! {
            /// Starts it.
            pub fn start() {}
        }
        case!(first, |dir: Dir| {
            assert!(vec![dir.create()].is_empty());
            // -> only exact src/lib.rs:Dir.create
        });
        odd!(a => b @ c);
        """)
    check(project)
    assert project.status().skipped == ()
    assert outline(project, "src/lib.rs")["function:start"] == (7, 8)
    assert "concat!(" in project.retrieve("NAME", mode="skeleton").items[0].text


def test_path_attributes_and_cfg_if(make):
    check(
        make("""
        --- src/lib.rs
        #[path = "sys/linux.rs"]
        mod os;
        cfg_if::cfg_if! {
            if #[cfg(unix)] {
                mod unix;
                pub use unix::signal;
            } else {
                pub fn fallback() {}
            }
        }
        pub fn go() {
            os::page_size();
            // -> exact src/sys/linux.rs:page_size
            signal(); fallback();
            // -> exact src/unix.rs:signal
            // -> exact src/lib.rs:fallback
        }
        --- src/sys/linux.rs
        mod detail;
        pub fn page_size() { super::go(); crate::fallback(); detail::read(); }
        // -> exact src/lib.rs:go
        // -> exact src/lib.rs:fallback
        // -> exact src/sys/detail.rs:read
        --- src/sys/detail.rs
        pub fn read() {}
        --- src/unix.rs
        pub fn signal() {}
        """)
    )


def test_a_format_string_uses_the_names_that_it_captures(make):
    project = make("""
        --- src/lib.rs
        const MAX: u8 = 1;
        const WIDTH: usize = 1;
        pub fn go() {
            println!("{MAX:>WIDTH$}");
            println!("{{MAX}}");
            route("/{MAX}");
        }
        """)
    for name in ("MAX", "WIDTH"):
        assert [(c.line, c.confidence) for c in project.refs(name).callers] == [(4, "exact")]


def test_extension_traits_on_types_of_libraries(make):
    check(
        make("""
        --- Cargo.toml
        [package]
        name = "shop"
        --- src/ext.rs
        use std::path::Path;
        pub struct Loud;
        impl Loud { pub fn echo(&self) {} }
        pub trait Shout { fn shout(&self) -> Loud; }
        impl Shout for str { fn shout(&self) -> Loud { Loud } }
        impl Shout for u8 { fn shout(&self) -> Loud { Loud } }
        pub trait Hidden { fn is_hidden(&self) -> bool; }
        impl Hidden for Path { fn is_hidden(&self) -> bool { true } }
        pub trait Logged { fn logged(self); }
        impl<T> Logged for Option<T> { fn logged(self) {} }
        pub trait Sum { fn checksum(&self); }
        impl Sum for [u16] { fn checksum(&self) {} }
        pub trait Pairs: Iterator { fn pairs(self) {} }
        impl<I: Iterator> Pairs for I {}
        pub trait Finder { fn replace(&self) {} }
        impl<'a, F: Finder> Finder for &'a F { fn replace(&self) {} }
        --- src/lib.rs
        mod ext;
        use ext::*;
        fn run(name: String, byte: u8, path: &std::path::Path, maybe: Option<u8>, words: &[u16]) {
            "a".shout().echo();
            // -> only exact src/ext.rs:str.shout
            // -> exact src/ext.rs:Loud.echo
            name.shout();
            // -> only exact src/ext.rs:str.shout
            byte.shout();
            // -> only exact src/ext.rs:u8.shout
            path.is_hidden();
            // -> only exact src/ext.rs:Path.is_hidden
            path.join("a").is_hidden();
            // -> only likely src/ext.rs:Path.is_hidden
            maybe.logged();
            // -> only exact src/ext.rs:Option.logged
            words.checksum();
            // -> only exact src/ext.rs:u16.checksum
            name.chars().pairs();
            // -> only likely src/ext.rs:Pairs.pairs
            name.replace("a", "b");
            // -> none replace
            name.echo();
            // -> none echo
        }
        """)
    )


def test_a_wildcard_over_modules_that_the_build_chooses_from_is_likely(make):
    check(
        make("""
        --- Cargo.toml
        [package]
        name = "shop"
        --- src/lib.rs
        use self::imp::*;
        #[cfg(unix)]
        #[path = "unix.rs"]
        mod imp;
        #[cfg(not(unix))]
        #[path = "other.rs"]
        mod imp;
        fn run() { page_size(); }
        // -> likely src/unix.rs:page_size
        // -> likely src/other.rs:page_size
        --- src/unix.rs
        pub fn page_size() {}
        --- src/other.rs
        pub fn page_size() {}
        """)
    )
