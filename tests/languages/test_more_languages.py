"""Dart, Elixir, Lua, Objective-C and Zig, and the files that borrow another language's grammar."""

import pytest
from support.references import check, outline

DART = """
--- pubspec.yaml
name: shop
--- lib/shop.dart
export 'src/cart.dart';
--- lib/src/cart.dart
const limit = 3;
class Line { int total() => 1; }
mixin Priced { int get price => 1; }
/// What is bought.
class Cart extends Base with Priced {
  final List<Line> lines;
  Cart(this.lines) : super(limit);
  Cart.empty();
  factory Cart.of(Line line) => Cart([line]);
  // -> exact lib/src/cart.dart:Cart.Cart
  @override
  int total() {
    for (final each in lines) { each.total(); }
    // -> only exact lib/src/cart.dart:Line.total
    return price;
    // -> exact lib/src/cart.dart:Priced.price
  }
  Future<Line?> last() async => null;
}
extension Saving on Cart { void save() {} }
--- bin/main.dart
import 'package:shop/shop.dart';
import '../lib/src/cart.dart' as carts;
void main() async {
  final cart = Cart.empty()..save();
  // -> likely lib/src/cart.dart:Cart.empty
  // -> likely lib/src/cart.dart:Cart.save
  final line = await cart.last();
  print('${line?.total()}');
  // -> only likely lib/src/cart.dart:Line.total
  carts.Cart([]).total();
  // -> only likely lib/src/cart.dart:Cart.total
}
"""

ELIXIR = """
--- lib/cart.ex
defmodule Shop.Sales.Cart do
  @moduledoc "What is bought."
  @limit 3
  defmodule Full do
    def reason, do: :full
  end
  @doc "Its sum."
  @spec total(list) :: integer
  def total(lines) when is_list(lines) do
    lines |> sum(@limit)
    # -> only exact lib/cart.ex:Shop.Sales.Cart.sum(_,_)
    Full.reason()
    # -> exact lib/cart.ex:Shop.Sales.Cart.Full.reason
  end
  defp sum(a), do: __MODULE__.total(a)
  # -> exact lib/cart.ex:Shop.Sales.Cart.total
  defp sum(a, b), do: a + b
end
--- lib/text.ex
defmodule Shop.Text do
  def euro(n), do: n
  def total(n), do: n
end
--- lib/page.ex
defmodule Shop.Page do
  alias Shop.Sales.{Cart}
  alias Shop.Text, as: T
  import Shop.Text
  def show(lines) do
    Cart.total(lines) |> euro
    # -> only likely lib/cart.ex:Shop.Sales.Cart.total
    # -> likely lib/text.ex:Shop.Text.euro
    Enum.map(lines, &T.total/1)
    # -> only likely lib/text.ex:Shop.Text.total
    Shop.Sales.Cart.Full.reason()
    # -> likely lib/cart.ex:Shop.Sales.Cart.Full.reason
    lines.total
    # -> none total
  end
end
"""

LUA = """
--- lua/shop/cart.lua
local Cart = {}
Cart.__index = Cart
local function clamp(n) return n end
-- Its sum.
function Cart:total()
  return clamp(self:count())
  -- -> exact lua/shop/cart.lua:clamp
  -- -> exact lua/shop/cart.lua:Cart.count
end
Cart.count = function(self) end
function Cart.new() return setmetatable({}, Cart) end
return Cart
--- lua/shop/text/init.lua
local function euro(n) end
function shout() end
return { euro = euro, total = function() end }
--- main.lua
local Cart = require("shop.cart")
local cart = Cart.new()
-- -> likely lua/shop/cart.lua:Cart.new
require("shop.text").euro(cart:total())
-- -> likely lua/shop/text/init.lua:euro
-- -> only likely lua/shop/cart.lua:Cart.total
shout()
-- -> likely lua/shop/text/init.lua:shout
"""

OBJC = """
--- Cart.h
#import <Foundation/Foundation.h>
NS_ASSUME_NONNULL_BEGIN
typedef NS_ENUM(NSInteger, Size) { Small, Large };
@interface Line : NSObject
- (int)total;
@end
@interface Cart : NSObject <Priced>
@property (nonatomic, nullable) Line *last;
- (instancetype)initWithSize:(Size)size NS_DESIGNATED_INITIALIZER;
- (int)total;
@end
NS_ASSUME_NONNULL_END
--- Cart.m
#import "Cart.h"
static int clamp(int n) { return n; }
@implementation Cart
- (void)add:(Line *)line {}
- (void)add:(Line *)line times:(int)n {}
- (int)total {
  [self add:self.last times:clamp(1)];
  // -> only likely Cart.m:Cart.add(add,times)
  // -> exact Cart.m:clamp
  return [self.last total];
  // -> likely Cart.h:Line.total
}
@end
--- main.m
#import "Cart.h"
int main() { return [[[Cart alloc] initWithSize:Small] total]; }
// -> likely Cart.h:Cart.initWithSize
// -> likely Cart.m:Cart.total
"""

ZIG = """
--- src/Cart.zig
const Cart = @This();
lines: []Line,
pub const Line = struct {
    pub fn total(self: Line) u32 { return self.cents; }
    cents: u32,
};
/// Its sum.
pub fn total(self: *const Cart) u32 {
    for (self.lines) |line| { _ = line.total(); }
    // -> only exact src/Cart.zig:Line.total
}
pub fn init() !Cart {}
--- src/main.zig
const std = @import("std");
const Cart = @import("Cart.zig");
const Line = @import("Cart.zig").Line;
test "adds up" {
    var cart = try Cart.init();
    // -> likely src/Cart.zig:init
    std.debug.print("{}", .{cart.total()});
    // -> only likely src/Cart.zig:total
    const line = Line{ .cents = 1 };
    _ = line.total();
    // -> only likely src/Cart.zig:Line.total
}
"""

BORROWED = """
--- scale.cu
__device__ __forceinline__ int blocks(int n) { return n; }
__global__ void __launch_bounds__(64) scale(float *x) { __shared__ float s[4]; }
__global__ void reset() {}
void launch(float *x) {
  scale<<<blocks(9), 256>>>(x); reset<<<1, 1>>>();
  // -> exact scale.cu:scale
  // -> exact scale.cu:blocks
  // -> exact scale.cu:reset
}
--- blink.ino
void flash() {}
void loop() { flash(); }
// -> exact blink.ino:flash
--- Rakefile
def tidy; end
task(:clean) { tidy }
# -> exact Rakefile:tidy
Admin::Report.run
# -> likely report.rb:Admin.Report.run
--- report.rb
class Admin::Report
  def self.run; end
end
--- shop.module
<?php
function shop_help() {}
--- shop.install
<?php
function shop_install() { shop_help(); }
// -> exact shop.module:shop_help
"""
FIXTURES = {
    "dart": DART,
    "elixir": ELIXIR,
    "lua": LUA,
    "objc": OBJC,
    "zig": ZIG,
    "borrowed": BORROWED,
}


@pytest.mark.parametrize("name", FIXTURES)
def test_references(make, name):
    project = make(FIXTURES[name])
    check(project)
    assert not [each for each in project.retrieve(".", budget=10**5).items if each.remark]


@pytest.mark.parametrize(
    ("name", "path", "id_", "lines", "line"),
    [
        ("dart", "lib/src/cart.dart", "Cart.total", (11, 17), "@override int total()"),
        ("elixir", "lib/cart.ex", "Shop.Sales.Cart.total", (7, 14), "is_list(lines) # Its sum."),
        ("lua", "lua/shop/cart.lua", "Cart.total", (4, 9), "function Cart:total() -- Its sum."),
        ("objc", "Cart.m", "Cart.total", (6, 12), "- (int)total"),
        ("zig", "src/Cart.zig", "total", (7, 11), "(self: *const Cart) u32 /// Its sum."),
    ],
)
def test_a_function_has_its_lines_and_a_skeleton_without_its_body(
    make, name, path, id_, lines, line
):
    project = make(FIXTURES[name])
    assert outline(project, path)[f"function:{id_}"] == lines
    skeleton = project.retrieve(path, mode="skeleton").items[0].text
    assert any(each.endswith(line) for each in skeleton.split("\n")), skeleton
    assert "->" not in skeleton


def test_of_a_modules_attributes_only_its_own_constants_are_variables(make):
    found = outline(make(ELIXIR), "lib/cart.ex")
    assert [each for each in found if "variable" in each] == ["variable:Shop.Sales.Cart.limit"]


def test_odd_and_broken_files_are_searched_as_text(make):
    damage = 'class { def ( @interface function [[ "\n needle \n fn end do }'
    files = {f"a.{each}": damage for each in ("dart", "ex", "lua", "mm", "zig", "cu")}
    files["b.dart"] = "int needle() { for (final in ) { f(1 + ); } return ; x = ; }"
    files |= {"plot.m": "function y = needle(x)\n% @param x\nend", "a.inc": "needle: mov ax, 1"}
    project = make(files)
    found = project.query("needle", regex=True, limit=99).items
    assert {each.path for each in found} == set(files)
    assert not any(each.remark for each in found if each.path in ("plot.m", "a.inc"))
