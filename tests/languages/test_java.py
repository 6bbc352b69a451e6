from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- src/shop/Store.java
        package shop;
        public interface Store { void save(Order order); Order get(String id); }
        --- src/shop/Order.java
        package shop;
        public class Order {
            private int total;
            public Order() { this(0); }
            // -> exact src/shop/Order.java:Order.Order(int)
            public Order(int total) { this.total = total; }
            public int total() { return total; }
            // -> none Order.total
            public void save() {}
            public void add(int cents) {}
            public void add(String code) {}
            public void add(String code, int count) {}
            public static Builder builder() { return new Builder(); }
            public static class Builder {
                public Builder gift() { return this; }
                public Order build() { return null; }
            }
        }
        --- src/util/Money.java
        package util;
        public class Money { public static int round(int a) { return a; } }
        --- src/app/Base.java
        package app;
        class Base { void log(String text) {} void close() {} }
        --- src/app/App.java
        package app;
        import java.util.*;
        import shop.*;
        import static util.Money.round;
        class App<S extends Store> extends Base {
            Store store;
            S bounded;
            List<Order> orders;
            Map<String, Order> byId;
            void log(int code) {}
            @Override void close() {
                super.close();
                // -> only exact src/app/Base.java:Base.close
            }
            void run(Order order, Object other) {
                order.save();
                // -> only exact src/shop/Order.java:Order.save
                store.save(order);
                // -> only exact src/shop/Store.java:Store.save
                bounded.get("a").total();
                // -> exact src/shop/Order.java:Order.total
                byId.get("a").save();
                // -> none Store.get
                // -> only exact src/shop/Order.java:Order.save
                for (var each : orders) each.add("a", 2);
                // -> only exact src/shop/Order.java:Order.add(String,int)
                order.add(1);
                // -> only exact src/shop/Order.java:Order.add(int)
                log("a");
                // -> only exact src/app/Base.java:Base.log
                round(1);
                // -> exact src/util/Money.java:Money.round
                util.Money.round(1);
                // -> exact src/util/Money.java:Money.round
                Order.builder()
                    .gift()
                    // -> exact src/shop/Order.java:Order.Builder.gift
                    .build();
                    // -> exact src/shop/Order.java:Order.Builder.build
                ((Order) other).save();
                // -> only exact src/shop/Order.java:Order.save
                orders.forEach(Order::save);
                // -> only exact src/shop/Order.java:Order.save
                orders.forEach(it -> it.total());
                // -> likely src/shop/Order.java:Order.total
                new Order(5);
                // -> exact src/shop/Order.java:Order.Order(int)
                new Base() { void go() { log("a"); } };
                // -> only exact src/app/Base.java:Base.log
            }
        }
        """)
    )


def test_definitions_include_their_javadoc_and_overloads_have_distinct_ids(make):
    project = make("""
        --- A.java
        /** A thing. */
        public class A {
            static final int LIMIT = 3;
            /**
             * Adds one.
             */
            @Deprecated
            void add(int a) {}
            void add(java.util.List<String> a) {}
            void add(String... a) {}
            enum Colour {
                RED
            }
            record Point(
                int x) {}
        }
        """)
    assert outline(project, "A.java") == {
        "class:A": (1, 16),
        "variable:A.LIMIT": (3, 3),
        "function:A.add(int)": (4, 8),
        "function:A.add(java.util.List)": (9, 9),
        "function:A.add(String...)": (10, 10),
        "class:A.Colour": (11, 13),
        "variable:A.Colour.RED": (12, 12),
        "class:A.Point": (14, 15),
        "variable:A.Point.x": (15, 15),
    }
    assert len(project.retrieve("function:A.java:A.add").items) == 3


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- A.java
        class A {
            Runnable task = () -> { secretOne(); };
            /** Adds up. More text. */
            @Override
            public int sum(int a, // first
                           int b) { return secretTwo(); }
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 class A\n"
        "2\tRunnable task = ...\n"
        "5\t@Override public int sum(int a, int b) /** Adds up. More text. */"
    )


def test_a_missing_brace_hides_no_later_method(make):
    project = make("""
        --- A.java
        class A {
            void first() {
                if (ready) {
                    go();
            }
            void second() {
            }
        }
        """)
    assert set(outline(project, "A.java")) == {"class:A", "function:A.first", "function:A.second"}
    assert [each.path for each in project.status().skipped] == ["A.java"]


def test_record_patterns(make):
    project = make("""
        --- Event.java
        interface Event {
            record Paid(Sum sum) {}
            record Sum(int cents) { void book() {} }
        }
        --- Handler.java
        class Handler {
            void on(Event event) {
                switch (event) {
                    case Event.Paid(Event.Sum(var cents)) when cents > 0 -> {}
                    // -> exact Event.java:Event.Paid
                    // -> exact Event.java:Event.Sum
                }
                if (event instanceof Event.Paid(Event.Sum sum)) sum.book();
                // -> exact Event.java:Event.Sum.book
            }
        }
        """)
    check(project)
    assert not project.status().skipped


def test_overloads_by_the_types_of_their_arguments(make):
    check(
        make("""
        --- Out.java
        class Shape {}
        class Box extends Shape {}
        class Out {
            Out(int size) {}
            Out(String name) {}
            void put(long value) {}
            void put(Integer value) {}
            void put(String value) {}
            void put(Shape value) {}
            void put(Object value) {}
            void put(char[] value) {}
            Box box() { return null; }
            void run(int count, java.io.File file, char[] letters, java.util.Map<String, ?> map) {
                put(count);
                // -> only exact Out.java:Out.put(long)
                put("a" + count);
                // -> only exact Out.java:Out.put(String)
                put(box());
                // -> only exact Out.java:Out.put(Shape)
                put(file);
                // -> only exact Out.java:Out.put(Object)
                put(letters);
                // -> only exact Out.java:Out.put(char[])
                put(file.getName());
                // -> only likely Out.java:Out.put
                new Out("a");
                // -> exact Out.java:Out.Out(String)
            }
        }
        """)
    )


def test_lombok_accessors_are_uses_of_their_field(make):
    project = make("""
        --- Pet.java
        @Data @Builder
        class Pet {
            private Owner owner;
            private boolean tame;
            @Getter(AccessLevel.NONE) private int secret;
            static int count;
        }
        class Owner { void call() {} }
        --- Use.java
        class Use {
            void run(Pet pet) {
                pet.getOwner().call();
                // -> exact Pet.java:Pet.owner
                // -> only exact Pet.java:Owner.call
                pet.setTame(true);
                // -> exact Pet.java:Pet.tame
                Pet.builder().owner(null).build().isTame();
                // -> exact Pet.java:Pet.owner
                // -> exact Pet.java:Pet.tame
                pet.getSecret(); pet.getCount();
                // -> none secret
                // -> none count
            }
        }
        """)
    check(project)
    callers = project.refs("Pet.tame").callers
    assert [(each.line, each.confidence) for each in callers] == [(6, "exact"), (8, "exact")]
