from support.references import check, outline


def test_references(make):
    check(
        make(r"""
        --- src/helpers.php
        <?php
        function dump($value) {}
        --- src/Shop/Order.php
        <?php
        namespace Shop;
        trait Logs { function log($text) {} }
        enum Colour: int { case Red = 1; }
        class Line { function save() {} }
        class Record { function close() {} }
        class Exception extends \Exception {}
        // -> none Exception
        function audit() {}
        class Order extends Record {
            use Logs;
            const LIMIT = 3;
            private $last;
            function __construct(private ?Line $first = null) { $this->last = new Line(); }
            static function empty(): static { return new static(); }
            // -> exact src/Shop/Order.php:Order.__construct
            function save() {
                $this->first?->save();
                // -> only exact src/Shop/Order.php:Line.save
                $this->last->save();
                // -> only exact src/Shop/Order.php:Line.save
                $this->log(self::LIMIT);
                // -> exact src/Shop/Order.php:Logs.log
                static::empty();
                // -> exact src/Shop/Order.php:Order.empty
                Order\Number::next();
                // -> exact src/Shop/Order/Number.php:Number.next
            }
            function audit() { audit(); }
            // -> only exact src/Shop/Order.php:audit
            function close() { parent::close(); }
            // -> only exact src/Shop/Order.php:Record.close
        }
        --- src/Shop/Order/Number.php
        <?php
        namespace Shop\Order;
        class Number { static function next() {} }
        --- src/App/run.php
        <?php
        namespace App;
        use Shop\{Order, Line as Item};
        use Shop\Order\Number;
        use Shop as S;
        use function Shop\audit;
        function run(Item|null $item) {
            $item->save();
            // -> only exact src/Shop/Order.php:Line.save
            $order = Order::empty();
            $order->save();
            // -> only exact src/Shop/Order.php:Order.save
            Number::next();
            // -> exact src/Shop/Order/Number.php:Number.next
            audit();
            // -> only exact src/Shop/Order.php:audit
            dump(\Shop\Colour::Red);
            // -> exact src/helpers.php:dump
            // -> exact src/Shop/Order.php:Colour
            new S\Record;
            // -> exact src/Shop/Order.php:Record
        }
        """)
    )


def test_constants_cases_and_static_properties_have_users(make):
    project = make("""
        --- a.php
        <?php
        enum Colour { case Red; }
        class A {
            const LIMIT = 3;
            static $cache;
            function run() {
                echo self::LIMIT;
                echo Colour::Red;
                echo static::$cache;
            }
        }
        """)
    names = ("A.LIMIT", "Colour.Red", "A.cache")
    assert [[each.line for each in project.refs(n).callers] for n in names] == [[7], [8], [9]]


def test_a_page_of_html_has_definitions_and_includes(make):
    project = make("""
        --- lib/db.php
        <?php
        --- web/index.php
        <h1>Shop</h1>
        <?php require_once __DIR__ . '/../lib/db.php';
        define('DEBUG', true);
        /** The title. */
        function title() { ?>
            <b>Shop</b>
        <?php } ?>
        <p><?= title() ?></p>
        """)
    assert outline(project, "web/index.php") == {"variable:DEBUG": (3, 3), "function:title": (4, 7)}
    assert [each.line for each in project.refs("function:title").callers] == [8]
    assert [each.id for each in project.refs("file:lib/db.php").importers] == ["file:web/index.php"]


def test_skeleton_has_no_bodies(make):
    project = make("""
        --- a.php
        <?php
        final class A implements B {
            public int $size { get => secret(); }
            /**
             * Adds up.
             */
            #[Pure]
            public function sum(int $a, // first
                                int $b): int { return secret(); }
            /** @return void */
            abstract protected function run();
        }
        """)
    assert project.retrieve("class:A", mode="skeleton").items[0].text == (
        "2 final class A implements B\n"
        "3\tpublic int $size\n"
        "8\t#[Pure] public function sum(int $a, int $b): int /** Adds up. */\n"
        "11\tabstract protected function run()"
    )


def test_a_built_in_function_is_not_taken_for_a_method(make):
    check(
        make(r"""
        --- a.php
        <?php
        namespace Shop;
        class Text {
            function trim() { return \trim('a'); }
            // -> none Text.trim
        }
        """)
    )


def test_methods_named_by_strings_and_types_in_comments(make):
    check(
        make(r"""
        --- app/Http/Posts.php
        <?php
        namespace App\Http;
        class Posts {
            /** @var Draft[] */
            private array $drafts;
            public function store() {}
            /** @return Draft|null */
            public function latest() {}
            /** @param Draft $given */
            public function all($given) {
                usort($this->drafts, [$this, 'store']);
                // -> only exact app/Http/Posts.php:Posts.store
                foreach ($this->drafts as $each) $each->store();
                // -> only exact app/Http/Posts.php:Draft.store
                $this->latest()->store();
                // -> only exact app/Http/Posts.php:Draft.store
                $given->store();
                // -> only exact app/Http/Posts.php:Draft.store
                /** @var Draft $found */
                $found = find();
                $found->store();
                // -> only exact app/Http/Posts.php:Draft.store
                array_map('tidy', ['Posts', 'store']);
                // -> exact app/Http/Posts.php:tidy
                // -> none store
            }
        }
        class Draft { public function store() {} }
        function tidy() {}
        --- routes/web.php
        <?php
        use App\Http\Posts;
        Route::post('/a', [Posts::class, 'store']);
        // -> only exact app/Http/Posts.php:Posts.store
        Route::post('/b', 'Posts@store');
        // -> only exact app/Http/Posts.php:Posts.store
        Route::post('/c', ['uses' => 'App\Http\Posts@store']);
        // -> only exact app/Http/Posts.php:Posts.store
        Route::controller(Posts::class)->group(function () {
            Route::post('/d', 'store');
            // -> only exact app/Http/Posts.php:Posts.store
        });
        """)
    )


def test_generics_and_magic_members_in_comments(make):
    check(
        make(r"""
        --- app/Models.php
        <?php
        namespace App;
        use Vendor\{Collection, Model};
        enum Kind { case Live; function play() {} }
        class Song { function play() {} }
        trait Scoped { function scoped(): static {} }
        /**
         * @property ?Song $single
         * @property-read Collection<int, Song> $songs
         * @method static Song latest(int $count)
         */
        class Album extends Model { use Scoped; function play() {} function single() {} }
        /** @template T of Model */
        abstract class Repository {
            /** @return T|null */
            function one(): ?Model {}
            /** @return array<int, T> */
            function all(): array {}
        }
        /** @extends Repository<Album> */
        class Albums extends Repository {}
        --- app/run.php
        <?php
        namespace App;
        function run(Albums $albums, Album $album) {
            $albums->one()->scoped()->play();
            // -> only exact app/Models.php:Album.play
            foreach ($albums->all() as $each) $each->play();
            // -> only exact app/Models.php:Album.play
            $album->single->play();
            // -> only exact app/Models.php:Song.play
            $album->single();
            // -> only exact app/Models.php:Album.single
            $album->songs->first()->play();
            // -> only exact app/Models.php:Song.play
            Album::latest(1)->play();
            // -> only exact app/Models.php:Song.play
            Kind::Live->play();
            // -> only exact app/Models.php:Kind.play
        }
        """)
    )


def test_what_containers_models_facades_and_mocks_give(make):
    check(
        make(r"""
        --- app/Models.php
        <?php
        namespace App;
        class Song extends \Vendor\Model { function delete() {} }
        class Mailer { function deliver() {} function delete() {} }
        class Mail extends \Vendor\Facade {}
        class Pool { function get(string $class): Mailer {} }
        --- app/run.php
        <?php
        namespace App;
        function run(Song $song, Pool $pool) {
            app(Mailer::class)->delete();
            // -> only exact app/Models.php:Mailer.delete
            $pool->get(Song::class)->delete();
            // -> only exact app/Models.php:Mailer.delete
            Song::where('a', 1)->firstOrFail()->delete();
            // -> only exact app/Models.php:Song.delete
            Song::where('a', 1)->delete();
            // -> none delete
            $song->refresh()->delete();
            // -> only exact app/Models.php:Song.delete
            Mail::deliver();
            // -> only likely app/Models.php:Mailer.deliver
            \Mockery::mock(Mailer::class)->shouldReceive('delete');
            // -> only exact app/Models.php:Mailer.delete
            \Vendor\File::expects('delete');
            // -> none delete
        }
        """)
    )
