"""A small project, and ways to change it and to read its packs."""

from support import git

SHOP = '''
    --- prices.py
    def rounded(amount):
        return round(amount, 2)


    def total(lines):
        amount = sum(lines)
        return rounded(amount)


    def tax(amount):
        return amount * 0.2
    --- checkout.py
    from prices import tax, total


    def pay(lines):
        return total(lines)


    def invoice(amount):
        return tax(amount)
    --- mail.py
    def send_receipt(address):
        """Mails a receipt."""
        return address
    --- tests/test_prices.py
    from prices import total


    def test_total():
        assert total([1]) == 1
'''


def commit(root, message="work"):
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def with_role(pack, role):
    return [item.id for item in pack.items if item.role == role]


def text_of(pack, id_):
    return next(item.text for item in pack.items if item.id == id_)
