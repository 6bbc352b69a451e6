from support.references import check, outline

SHOP = """
    --- go.mod
    module example.org/shop
    --- stock/stock.go
    package stock

    // Box holds things.
    type Box[T any] struct {
        Base
        items []*Item
    }
    type Base struct{}
    type Item struct{}
    type Saver interface {
        Save() error
    }
    func New() (*Box[int], error) { return nil, nil }
    func (b *Box[T]) Get() *Item { return nil }
    func (Base) Close() {}
    --- stock/item.go
    package stock
    func (i *Item) Save() error {
        Save()
        // -> only exact stock/item.go:Save
        return nil
    }
    func Save() {}
    func (b *Box[T]) Save() {
        for _, each := range b.items {
            each.Save()
            // -> only exact stock/item.go:Item.Save
        }
    }
    --- main.go
    package main
    import (
        "net/http"
        inventory "example.org/shop/stock"
    )
    func main(saver inventory.Saver, client *http.Client, any interface{}) {
        box, err := inventory.New()
        // -> exact stock/stock.go:New
        box.Get().Save()
        // -> only exact stock/item.go:Item.Save
        box.Close()
        // -> exact stock/stock.go:Base.Close
        saver.Save()
        // -> only exact stock/stock.go:Saver.Save
        client.Get("a")
        // -> none Box.Get
        item := &inventory.Item{}
        defer run(item.Save)
        // -> only exact stock/item.go:Item.Save
        any.(*inventory.Item).Save()
        // -> only exact stock/item.go:Item.Save
    }
    """


def test_references(make):
    check(make(SHOP))


def test_methods_are_named_by_their_receiver(make):
    project = make(SHOP)
    assert outline(project, "stock/stock.go") == {
        "class:Box": (3, 7),
        "variable:Box.Base": (5, 5),
        "variable:Box.items": (6, 6),
        "class:Base": (8, 8),
        "class:Item": (9, 9),
        "class:Saver": (10, 12),
        "function:Saver.Save": (11, 11),
        "function:New": (13, 13),
        "function:Box.Get": (14, 14),
        "function:Base.Close": (15, 15),
    }
    assert project.retrieve("class:Box", mode="skeleton").items[0].text == (
        "4 type Box[T any] struct // Box holds things.\n"
        "5\tBase\n"
        "6\titems []*Item\n"
        "14\tfunc (b *Box[T]) Get() *Item\n"
        "\t// more members in stock/item.go\n"
        "8\tfunc (b *Box[T]) Save()"
    )


def test_importers_of_a_file_are_those_of_its_package(make):
    importers = make(SHOP).refs("stock/stock.go").importers
    assert [(each.id, each.line) for each in importers] == [("file:main.go", 4)]


def test_a_type_implements_an_interface_by_having_its_methods(make):
    project = make("""
        --- a.go
        package a
        type Saver interface { Save(name string) error; Close() }
        type Disk struct{}
        func (Disk) Save(path string) error { return nil }
        func (Disk) Close() {}
        type Half struct{}
        func (Half) Save(path string) error { return nil }
        type Other struct{}
        func (Other) Save() error { return nil }
        func (Other) Close() {}
        func run(s Saver) { s.Save("a") }
        """)

    def found(references):
        return [(each.id, each.confidence) for each in references]

    assert found(project.refs("Saver").subtypes) == [("class:a.go:Disk", "likely")]
    assert found(project.refs("Disk").supertypes) == [("class:a.go:Saver", "likely")]
    assert found(project.refs("Saver.Save").subtypes) == [("function:a.go:Disk.Save", "likely")]
    assert found(project.refs("Disk.Save").callers) == [("function:a.go:run", "likely")]
    assert project.refs("Half.Save").callers == ()


def test_generic_calls_type_switches_and_defined_types(make):
    check(
        make("""
        --- a.go
        package a
        type Item struct{}
        func (Item) Use() {}
        type Rival struct{}
        func (Rival) Use() {}
        type Items []Item
        type Outer struct{ Item }
        func New[T any](first T) Item { return Item{} }
        func run(value any, items Items, outer Outer, more ...Rival) {
            New[int](1).Use()
            // -> exact a.go:New
            // -> only exact a.go:Item.Use
            items[0].Use()
            // -> only exact a.go:Item.Use
            outer.Item.Use()
            // -> only exact a.go:Item.Use
            more[0].Use()
            // -> only exact a.go:Rival.Use
            switch each := value.(type) {
            case Item:
                each.Use()
                // -> only exact a.go:Item.Use
            case *Rival:
                each.Use()
                // -> only exact a.go:Rival.Use
            }
        }
        """)
    )
