from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- src/util/Money.java
        package util;
        public class Money {
            public Money(int cents) {}
            public static int round(int a) { return a; }
        }
        --- src/shop/Clock.scala
        package shop
        object Clock { def tick(): Unit = () }
        --- src/shop/orders/package.scala
        package shop
        package object orders { def audit(): Unit = () }
        --- src/shop/orders/Order.scala
        package shop
        package orders
        case class Line(cents: Int) { def save(): Unit = () }
        trait Logging { def log(text: String): Unit = () }
        class Order(val first: Line, val lines: Seq[Line]) extends AnyRef with Logging {
          def this(line: Line) = this(line, Seq(line))
          def save(): Unit = log("a")
          // -> exact src/shop/orders/Order.scala:Logging.log
          def add(cents: Int): Unit = first.save()
          // -> only exact src/shop/orders/Order.scala:Line.save
          def add(code: String, count: Int): Unit = Clock.tick()
          // -> likely src/shop/Clock.scala:Clock.tick
          def merge(other: Order)(force: Boolean): Order = { audit(); this }
          // -> likely src/shop/orders/package.scala:audit
          def plus(other: Order): Order = this
        }
        --- src/app/Limits.scala
        package app
        object Limits { def most(): Int = 3 }
        --- src/app/App.scala
        package app
        import shop.orders.{Line => Item, _}
        import util.Money, util.Money.round
        import Limits._
        object App {
          def run(order: Order, other: Any, audit: () => Unit): Unit = {
            order.add("a", 2)
            // -> only likely src/shop/orders/Order.scala:Order.add(String,Int)
            order.merge(order)(true).save()
            // -> only likely src/shop/orders/Order.scala:Order.save
            order plus order
            // -> likely src/shop/orders/Order.scala:Order.plus
            for (line <- order.lines) line.save()
            // -> only likely src/shop/orders/Order.scala:Line.save
            other match { case item: Item => item.save() }
            // -> only likely src/shop/orders/Order.scala:Line.save
            most()
            // -> likely src/app/Limits.scala:Limits.most
            new Order(Item(1))
            // -> likely src/shop/orders/Order.scala:Order.this
            // -> likely src/shop/orders/Order.scala:Line
            audit()
            // -> none audit
            new Money(round(1))
            // -> likely src/util/Money.java:Money.Money
            // -> likely src/util/Money.java:Money.round
          }
        }
        """)
    )


def test_definitions_of_scala_2_and_3(make):
    project = make("""
        --- a.scala
        /** A point. */
        @deprecated
        case class Point(x: Int) {
          def size: Int = {
            val local = 1
            local
          }
        }
        object Point
        trait Shape:
          type Unit
          val sides: Int
          def area: Double
        enum Colour:
          case Green
        given order: Ordering[Point] with
          def compare(a: Point, b: Point) = 0
        given Show[Point] = derived
        """)
    assert outline(project, "a.scala") == {
        "class:Point#1": (1, 8),
        "variable:Point.x": (3, 3),
        "function:Point.size": (4, 7),
        "class:Point#2": (9, 9),
        "class:Shape": (10, 13),
        "class:Shape.Unit": (11, 11),
        "variable:Shape.sides": (12, 12),
        "function:Shape.area": (13, 13),
        "class:Colour": (14, 15),
        "variable:Colour.Green": (15, 15),
        "class:order": (16, 17),
        "function:order.compare": (17, 17),
        "function:given_Show_Point": (18, 18),
    }


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.scala
        object A {
          val task = () => secret()
          lazy val total: Int = { secret() }
          /** Adds up. */
          @inline def sum(a: Int, // first
                          b: Int): Int = secret()
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 object A\n"
        "2\tval task = ...\n"
        "3\tlazy val total: Int = ...\n"
        "5\t@inline def sum(a: Int, b: Int): Int = /** Adds up. */"
    )


def test_companions_and_calls_without_parentheses(make):
    check(
        make("""
        --- Record.java
        public class Record { public Key key() { return null; } }
        --- Key.java
        public class Key { public int length() { return 0; } }
        --- a.scala
        class Line { def save(): Unit = (); def empty(): Unit = () }
        class Order { def first: Line = null; def save(): Unit = () }
        object Order { def empty(): Order = null }
        object App {
          def run(record: Record, orders: Seq[Order]) = {
            Order.empty().first.save()
            // -> only exact a.scala:Order.empty
            // -> only exact a.scala:Line.save
            record.key.length
            // -> likely Key.java:Key.length
            orders.map(_.first)
            // -> likely a.scala:Order.first
          }
        }
        """)
    )


def test_skeleton_shows_what_an_extension_extends(make):
    project = make("""
        --- a.scala
        extension (text: String)
          def loud: String = secret()
          def soft: String = secret()
        """)
    assert project.retrieve("a.scala", mode="skeleton").items[0].text == (
        "2 extension (text: String) def loud: String =\n"
        "3 extension (text: String) def soft: String ="
    )
