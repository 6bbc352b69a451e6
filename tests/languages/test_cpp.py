from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- shop/cart.h
        namespace shop {
        class Base { public: void log(int code) {} };
        class SHOP_API Cart : public Base {
         public:
          Cart(int total) {}
          void add(int cents, int count = 1);
          void save() {}
          static Cart* empty() { return new Cart(0); }
          // -> exact shop/cart.h:Cart.Cart
         private:
          int total_;
        };
        struct Order { void save() {} };
        namespace detail { inline int round(int a) { return a; } }
        }
        --- shop/cart.cc
        #include "cart.h"
        namespace shop {
        void Cart::add(int cents, int count) {
          total_ += detail::round(cents);
          // -> exact shop/cart.h:round
          this->log(1);
          // -> exact shop/cart.h:Base.log
          std::round(1);
          // -> none round
        }
        }
        --- app/main.cc
        struct Local { void save() {} };
        int pick(int a) { return a; }
        int pick(int a, int b) { return b; }
        void run(shop::Cart& cart, std::unique_ptr<Local> one, std::vector<Local> many) {
          cart.add(1);
          // -> likely shop/cart.cc:Cart.add
          shop::Cart::empty();
          // -> likely shop/cart.h:Cart.empty
          one->save();
          // -> only exact app/main.cc:Local.save
          for (const auto& each : many) each.save();
          // -> only exact app/main.cc:Local.save
          auto made = std::make_unique<Local>();
          made->save();
          // -> only exact app/main.cc:Local.save
          pick(1, 2);
          // -> only exact app/main.cc:pick(int,int)
        }
        """)
    )


def test_definitions(make):
    project = make("""
        --- a.h
        LIB_BEGIN_NAMESPACE

        /// Holds one.
        template <typename T, ENABLE_IF(sizeof(T) > 1)>
        class LIB_API Box final : public Base<T> {
          Q_OBJECT
         public:
          LIB_CONSTEXPR Box() LIB_NOEXCEPT : value_{} {}
          ~Box() override;
          explicit operator bool() const;
          Box& operator=(const Box&) = delete;
          virtual T* get(Options options = {}) const = 0;
          using Value = T;
         private slots:
          T value_ GUARDED_BY(mutex_);
        };
        template <typename T>
        Box<T>::~Box() { Lock lock(mutex_); }
        void put(int a) {}
        void put(const std::string& a) {}
        enum class Colour : int {};
        TEST(BoxTest, IsEmpty) {}
        TEST_CASE("holds a value") { SECTION("one") {} }
        LIB_END_NAMESPACE
        """)
    assert outline(project, "a.h") == {
        "class:Box": (3, 16),
        "function:Box.Box": (8, 8),
        "function:Box.~Box#1": (9, 9),
        "function:Box.operator_bool": (10, 10),
        "function:Box.operator=": (11, 11),
        "function:Box.get": (12, 12),
        "class:Box.Value": (13, 13),
        "variable:Box.value_": (15, 15),
        "function:Box.~Box#2": (17, 18),
        "function:put(int)": (19, 19),
        "function:put(std.string&)": (20, 20),
        "class:Colour": (21, 21),
        "function:BoxTest.IsEmpty": (22, 22),
        "function:holds_a_value": (23, 23),
    }
    assert not project.status().skipped


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.cc
        struct A {
          A(Options options = {}) : size_(secret()) { secret(); }
          std::function<void()> task = [] { secret(); };
          /// Adds up.
          template <class T>
          auto sum(T a) -> decltype(a.size(), void()) { return secret(); }
        };
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "1 struct A\n"
        "2\tA(Options options = {})\n"
        "3\tstd::function<void()> task = ...\n"
        "6\ttemplate <class T> auto sum(T a) -> decltype(...) // Adds up."
    )


def test_a_header_is_c_unless_it_has_to_be_cpp(make):
    project = make("""
        --- plain.h
        struct node {
            int class; };
        int link(struct node *new, int template);
        --- classy.h
        class Node {
            void link(); };
        """)
    assert set(outline(project, "plain.h")) == {
        "class:node",
        "variable:node.class",
        "function:link",
    }
    assert set(outline(project, "classy.h")) == {"class:Node", "function:Node.link"}
    assert not project.status().skipped


def test_a_short_id_may_have_its_namespace_and_means_the_definition(make):
    project = make("""
        --- file.hpp
        namespace io { class File { void close(); }; }
        --- file.cpp
        #include "file.hpp"
        void io::File::close() {}
        """)
    assert project.retrieve("io::File").items[0].id == "class:file.hpp:File"
    assert project.retrieve("File::close").items[0].id == "function:file.cpp:File.close"


def test_a_name_is_found_through_includes_and_namespaces(make):
    check(
        make("""
        --- include/db/log.h
        namespace db {
        class Table;
        namespace log { struct Writer { void add(int a, int b = 0); }; int level(); }
        struct Writer { void add(int a); Table* table; };
        inline namespace v2 { int level(); }
        }
        --- include/db/all.h
        #include "db/log.h"
        --- src/table.h
        namespace db { class Table { public: void scan() {} }; }
        namespace other { class Table { public: void scan() {} }; }
        --- src/log.cc
        #include "db/log.h"
        namespace db::log {
        void Writer::add(int a, int b) { level(); }
        }
        int db::log::level() { return 1; }
        --- src/unseen.h
        namespace db { inline void flush() {} }
        --- src/run.cc
        #include "db/all.h"
        #include "table.h"
        namespace logs = db::log;
        namespace db {
        void inside(Writer* near, log::Writer* far) {
          near->add(1);
          // -> only exact include/db/log.h:Writer.add(int)
          far->add(1);
          // -> only exact src/log.cc:Writer.add
          near->table->scan();
          // -> only exact src/table.h:Table.scan#1
          db::level();
          // -> only exact include/db/log.h:level#2
          flush();
          // -> only likely src/unseen.h:flush
        }
        }
        int close(int file);
        struct File { int close(int a) { return ::close(a); } };
        // -> only exact src/run.cc:close
        void aliased() { logs::level(); }
        // -> exact src/log.cc:log.level
        void opened() { using namespace other; Table table; table.scan(); }
        // -> only exact src/table.h:Table.scan#2
        void declared() { using db::Table; Table table; table.scan(); }
        // -> only exact src/table.h:Table.scan#1
        void library() { cv::flush(); cv::level(); }
        // -> likely src/unseen.h:flush
        // -> likely include/db/log.h:level
        """)
    )


def test_what_the_build_or_the_arguments_decide_is_likely(make):
    check(
        make("""
        --- env.h
        LIB_BEGIN_NAMESPACE
        void sync();
        void put(int a);
        void put(const char* a);
        void put(int a, int b);
        LIB_END_NAMESPACE
        --- posix.cc
        void sync() {}
        void put(int a) {}
        void put(int a, int b) {}
        --- windows.cc
        void sync() {}
        static void put(int a, int b) {}
        --- main.cc
        #include "env.h"
        int main() {
          lib::sync();
          // -> exact env.h:sync
          // -> likely posix.cc:sync
          // -> likely windows.cc:sync
          lib::put("a");
          // -> likely env.h:put
          // -> likely posix.cc:put(int)
          lib::put(1, 2);
          // -> exact posix.cc:put(int,int)
          // -> none windows.cc:put
        }
        """)
    )


def test_a_stand_in_for_one_platform_is_likely_and_a_test_is_no_member(make):
    check(
        make("""
        --- a.cc
        #ifdef _WIN32
        int mkdtemp(char* name) { return 0; }
        int windows_only() { return mkdtemp(0); }
        // -> exact a.cc:mkdtemp
        #endif
        struct Graph { Graph() {} };
        struct GraphTest {};
        TEST_F(GraphTest, Graph) {
          Graph graph;
          // -> exact a.cc:Graph.Graph
          // -> none GraphTest.Graph
          mkdtemp(0);
          // -> only likely a.cc:mkdtemp
        }
        """)
    )


def test_a_prototype_has_the_callers_of_its_definition(make):
    project = make("""
        --- a.h
        class A { public: void run(); };
        --- a.cc
        #include "a.h"
        void A::run() {}
        --- b.cc
        #include "a.h"
        void go(A* a) { a->run(); }
        """)
    for path in ("a.h", "a.cc"):
        callers = project.refs(f"function:{path}:A.run").callers
        assert [(each.id, each.confidence) for each in callers] == [("function:b.cc:go", "exact")]


def test_declaring_an_object_calls_its_constructor(make):
    check(
        make("""
        --- lock.h
        struct Lock {
          Lock() {}
          Lock(int* mutex);
          Lock(int a, int b) {}
          Lock(const Lock&) = delete;
        };
        --- lock.cc
        #include "lock.h"
        Lock::Lock(int* mutex) {}
        --- main.cc
        #include "lock.h"
        struct Timed : Lock {
          Timed() : Lock(1, 2) {}
          // -> exact lock.h:Lock.Lock(int,int)
        };
        Lock shared{1, 2};
        // -> exact lock.h:Lock.Lock(int,int)
        Lock make(Timed);
        // -> none Lock.Lock
        int* find() {}
        void run(int* mutex) {
          Lock plain;
          // -> exact lock.h:Lock.Lock()
          const Lock named(mutex);
          // -> exact lock.cc:Lock.Lock
          Lock made(find());
          // -> exact lock.cc:Lock.Lock
          // -> exact main.cc:find
          Lock listed = {1, 2};
          // -> exact lock.h:Lock.Lock(int,int)
          Lock *pointer, &reference = plain;
          // -> none Lock.Lock
        }
        """)
    )


def test_a_namesake_is_proven_after_macros_were_left_out(make):
    project = make("""
        --- a.cc
        struct Table { void open() {} };
        class LIB_API_FOR_ALL Door { LIB_INLINE_ALWAYS void open() {} };
        TEST_F(Door, Opens) {
          open(); // and then a long way to the end of the line
        }
        """)
    assert not project.refs("Table.open").mentions
