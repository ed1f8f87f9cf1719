"""From a syntax tree to a value in some algebra, refusing what has two readings."""

import re
from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise
from typing import Any

from lark import Token, Tree

from mechsym.errors import MechsymError, nearest
from mechsym.notation.algebra import MOST_DIGITS, Algebra
from mechsym.notation.grammar import DEEPEST_NESTING, FROM_SUPERSCRIPT, NotationError, refusal, span
from mechsym.notation.names import is_word

type Node = Tree | Token
_CONDITIONS = ("relation", "both", "either")


class Evaluation:
    """`variables` are the names that x(t) leaves as x; `plain` are those seen with no bracket after them."""

    def __init__(
        self, text: str, algebra: Algebra, variables: Collection[str], plain: Collection[str]
    ) -> None:
        self.text, self.algebra, self.variables, self.plain = text, algebra, variables, plain
        self.depth = 0

    def any(self, node: Node) -> Any:
        """A quantity or a condition."""
        self.depth += 1
        try:
            if self.depth > 3 * DEEPEST_NESTING:
                raise MechsymError(f"The formula is nested deeper than the limit of {DEEPEST_NESTING}.")
            if isinstance(node, Token):
                return self._number(node) if node.type == "NUMBER" else self.algebra.name(node.value)
            return getattr(self, f"_{node.data}")(*node.children)
        except NotationError:
            raise
        except MechsymError as error:
            raise refusal(self.text, *span(node), str(error)) from None
        except (TypeError, ValueError) as error:
            # SymPy objects to arguments such as a complex number in max or in a comparison.
            raise refusal(self.text, *span(node), f"This has no real value ({error}).") from None
        finally:
            self.depth -= 1

    def quantity(self, node: Node) -> Any:
        if _is_condition(node):
            raise refusal(self.text, *span(node), "A quantity is needed here, not a comparison.")
        return self.any(node)

    def condition(self, node: Node) -> Any:
        if not _is_condition(node):
            raise refusal(self.text, *span(node), "A comparison such as y = 0 or x > 1 is needed here.")
        return self.any(node)

    def _written(self, node: Node) -> str:
        return self.text[slice(*span(node))]

    def _number(self, token: Token) -> Any:
        exponent = token.value.lower().partition("e")[2]
        if len(token) > MOST_DIGITS or abs(int(exponent or 0)) > MOST_DIGITS:
            raise MechsymError(f"This number has more digits than the limit of {MOST_DIGITS}.")
        return self.algebra.number(Fraction(token.value))

    def _either(self, *parts: Node) -> Any:
        return self.algebra.connect("or", [self.condition(part) for part in parts])

    def _both(self, *parts: Node) -> Any:
        return self.algebra.connect("and", [self.condition(part) for part in parts])

    def _relation(self, *parts: Node) -> Any:
        sides = pairwise(map(self.quantity, parts[::2]))
        links = [
            self.algebra.relation(str(sign), *pair) for sign, pair in zip(parts[1::2], sides, strict=True)
        ]
        return links[0] if len(links) == 1 else self.algebra.connect("and", links)

    def _sum(self, first: Node, *rest: Node) -> Any:
        signed = (self._negation(sign, term) for sign, term in zip(rest[::2], rest[1::2], strict=True))
        return self.algebra.add([self.quantity(first), *signed])

    def _negation(self, sign: Node, operand: Node) -> Any:
        value = self.quantity(operand)
        return self.algebra.negate(value) if sign == "-" else value

    def _product(self, *parts: Node) -> Any:
        factors: list[Any] = []
        operator, divided, previous = "TIMES", False, parts[0]
        for part in parts:
            if isinstance(part, Token) and part.type in ("TIMES", "OVER"):
                operator = part.type
                continue
            adjacent = not operator and span(previous)[1] == span(part)[0]
            if adjacent and (timed := self._applied(previous, part)) is not None:
                factors[-1] = self.algebra.reciprocal(timed) if divided else timed
            else:
                if not operator:
                    self._check_juxtaposition(previous, part, adjacent, divided)
                divided = operator == "OVER"
                factors.append(
                    self.algebra.reciprocal(self.quantity(part)) if divided else self.quantity(part)
                )
            operator, previous = "", part
        return factors[0] if len(factors) == 1 else self.algebra.multiply(factors)

    def _applied(self, left: Node, right: Node) -> Any:
        """The value of x(t), -x(t) or x(t)^2; None if `left` is simply a factor."""
        if isinstance(left, Tree) and left.data == "negation":
            inner = self._applied(left.children[1], right)
            return self.algebra.negate(inner) if inner is not None and left.children[0] == "-" else inner
        if isinstance(right, Tree) and right.data == "power":
            base = self._applied(left, right.children[0]) if isinstance(left, Token) else None
            return None if base is None else self.algebra.power(base, self._exponent(right.children[-1]))
        if not (isinstance(left, Token) and left.type == "NAME" and getattr(right, "data", "") == "group"):
            return None
        name, inside = left.value, self._written(right)[1:-1].strip()
        is_misspelt = any(sorted(name.lower()) == sorted(known) for known in self.algebra.functions)
        if inside == "t" and name not in ("t", "pi") and (name in self.variables or not is_misspelt):
            return self.algebra.name(name) if name in self.variables else self.algebra.of_time(name)
        if name != "pi" and (name in self.variables or name not in self.plain):
            self._check_not_a_function(left, inside)
        return None

    def _check_not_a_function(self, name: Token, inside: str) -> None:
        product = f"{name} ({inside})"
        if inside.isdigit() or (name.value in self.variables and re.fullmatch(r"[\w.]+", inside)):
            why = f"{name}({inside}) could be a value of {name} or the product {product}."
            raise refusal(self.text, *span(name), f"{why} Start values go in .starting(...).")
        if name.value in self.variables:
            return
        if is_word(name.value) and name.value.isalpha() and len(name) > 2:
            meant = nearest(name.value, self.algebra.functions)
            guess = f"{meant}({inside})" if meant else "a function that mechsym does not have"
            raise refusal(
                self.text, *span(name), f"{name}({inside}) could be {guess}, or the product {product}."
            )
        if re.fullmatch(r"[^\W\d][\w']*(\s*,.*)?", inside):
            why = f"{name}({inside}) could be a function of {inside} or the product {name} {inside}."
            raise refusal(self.text, *span(name), f"{why} Write the function out, or leave a space.")

    def _check_juxtaposition(self, left: Node, right: Node, adjacent: bool, divided: bool) -> None:
        (_, end), (start, _) = span(left), span(right)
        if not (adjacent or self.text[start] in "0123456789."):
            return
        first, second = self._written(left), self._written(right)
        if self.text[start] in "0123456789." and re.search(
            r"(?<![\w'])[\d.]+$", self.text[max(0, end - 40) : end]
        ):
            why = f"Two numbers side by side: write {first}*{second} for a product, or a single number."
        elif adjacent and divided:
            why = f"This has two readings: …/({first} {second}) or (…/{first}) {second}. Write one of those."
        elif adjacent and (raised := re.fullmatch(r"(.*?)(?:\^|\*\*)\s*(-?[\w.]+)", first)):
            base, power = raised.groups()
            why = f"This has two readings: {base}^({power} {second}) or {first} {second}. Write one of those."
        else:
            return
        raise refusal(self.text, span(left)[0], span(right)[1], why)

    def _exponent(self, node: Node) -> Any:
        if isinstance(node, Token) and node.type == "SUPERSCRIPT":
            return self._number(node.update(value=node.translate(FROM_SUPERSCRIPT)))
        return self.quantity(node)

    def _power(self, base: Node, *rest: Node) -> Any:
        return self.algebra.power(self.quantity(base), self._exponent(rest[-1]))

    def _degrees(self, angle: Node, _: Node) -> Any:
        algebra = self.algebra
        return algebra.multiply([self.quantity(angle), algebra.name("pi"), algebra.number(Fraction(1, 180))])

    def _root(self, _: Node, radicand: Node) -> Any:
        return self.algebra.call("sqrt", [self.quantity(radicand)])

    def _call(self, function: Token, *bracketed: Node) -> Any:
        first, *others = bracketed[1:-1]
        leading = self.condition(first) if function == "where" else self.quantity(first)
        return self.algebra.call(function.value, [leading, *map(self.quantity, others)])

    def _raised_call(self, function: Token, exponent: Node, *bracketed: Node) -> Any:
        return self.algebra.power(self._call(function, *bracketed), self._exponent(exponent))

    def _group(self, *bracketed: Node) -> Any:
        items = bracketed[1:-1]
        return self.any(items[0]) if len(items) == 1 else self.algebra.vector([*map(self.quantity, items)])

    def _magnitude(self, _: Node, inside: Node, __: Node) -> Any:
        return self.algebra.magnitude(self.quantity(inside))


def _is_condition(node: Node) -> bool:
    while isinstance(node, Tree) and node.data == "group" and len(node.children) == 3:
        node = node.children[1]
    return isinstance(node, Tree) and node.data in _CONDITIONS
