"""A small project for the review page, and the steps that its tests share."""

from playwright.sync_api import expect

from context_aware import Project

SHOP = '''
    --- shop/orders.py
    from shop.money import to_cents
    from shop.stock import restock


    def refund(order):
        """Pays an order back."""
        restock(order)
        return to_cents(order.total)
    --- shop/money.py
    def to_cents(amount):
        """Whole cents."""
        return rounded(amount * 100)


    def rounded(value):
        return int(value + 0.5)
    --- shop/stock.py
    def restock(goods):
        """Back on the shelf."""
        return list(goods)
    --- shop/mail.py
    def send_newsletter(readers):
        return [f"Hello {each}" for each in readers]
    --- shop/till.py
    from shop.money import to_cents


    def ring_up(price):
        beep()
        return to_cents(price)


    def beep():
        print(7)
'''
TASK = "`refund` pays too much"
REFUND, TO_CENTS = "function:shop/orders.py:refund", "function:shop/money.py:to_cents"
RESTOCK, NEWSLETTER = "function:shop/stock.py:restock", "function:shop/mail.py:send_newsletter"

# A hidden tab does not look for changes.
HIDE = "void Object.defineProperty(document, 'hidden', {value: true})"
TILL, OPEN = "class:shop/desk.py:Till", "function:shop/desk.py:Till.open"
DESK = '''
    --- shop/desk.py
    class Till:
        """Takes the money."""

        def open(self):
            return "opened"

        def close(self):
            return "closed"
    --- shop/day.py
    from shop.desk import Till


    def start_day():
        return Till().open()
'''


def row(page, id_):
    return page.locator(f'.item[data-key="{id_}"]')


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def discover(page, task):
    page.get_by_label("Task").fill(task)
    click(page, "Discover")
    settle(page)


def copied(page, format):
    click(page, f"Copy {format}")
    expect(page.get_by_role("status")).to_contain_text(f"as {format}")
    return page.evaluate("navigator.clipboard.readText()")


def saved(root, name="draft"):
    return {item.id: (item.mode, item.pinned) for item in Project(root).sets.show(name).items}


def opened(review, root, task=TASK):
    """The page of a set that was discovered before."""
    Project(root).discover(task, save="draft")
    page = review()
    expect(page.locator(".item").first).to_be_visible()
    return page


def alert(page):
    return page.get_by_role("alert")


def search(page, text):
    page.get_by_label("Search the repository").fill(text)


def hold(page, route):
    """Keeps the calls of a route waiting. Gives a function that lets them go on."""
    held, is_open = [], []
    page.route(f"**/api/{route}", lambda each: each.continue_() if is_open else held.append(each))

    def release():
        is_open.append(True)
        for each in held:
            each.continue_()

    return release


def come_back(page):
    """As from an editor."""
    page.evaluate("dispatchEvent(new Event('focus'))")
