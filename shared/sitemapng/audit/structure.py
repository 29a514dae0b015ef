"""Validate elements against the grammar."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import compress, islice, repeat
from operator import attrgetter
from typing import TypeVar
from xml.etree.ElementTree import Element

from sitemapng.audit.grammar import EXTENSIONS, OTHER_NAMESPACES, ElementRule
from sitemapng.audit.value_rules import XML_SPACE, ValueFault, anything
from sitemapng.model.display import hide_credentials
from sitemapng.model.problems import nearest
from sitemapng.sitemaps.nodes import children_of, texts_of
from sitemapng.sitemaps.tree import PREFIXES
from sitemapng.storage.spool import append_each

# Takes a finding's code, message and place.
Complain = Callable[[str, str, Element], None]
_Value = TypeVar("_Value", bound=Hashable)
_Fault = TypeVar("_Fault")

_SCHEMA_HINTS = tuple(
    f"http://www.w3.org/2001/XMLSchema-instance {name}"
    for name in ("schemaLocation", "noNamespaceSchemaLocation")
)
_URIS = {prefix: uri for uri, prefix in PREFIXES.items()}
_MAX_QUOTED = 80
_tag_of, _text_of, _tail_of = map(attrgetter, ("tag", "text", "tail"))


class Structure:
    """Takes all elements of one name at once, and judges each distinct value or sequence once."""

    def __init__(self, complain: Complain) -> None:
        self._complain = complain

    def check(self, elements: list[Element], rule: ElementRule) -> dict[str, list[Element]]:
        """Return their children by name."""
        if rule.required_attributes or any(map(Element.keys, elements)):
            self._check_attributes(elements, rule)
        counts = list(map(len, elements))
        children = children_of(compress(elements, counts))
        if rule.value is None:
            self._check_stray_text(elements, children, may_indent=bool(rule.children))
        elif rule.value is not anything:
            for element, fault in faulty(elements, texts_of(elements), rule.value):
                self.judge(element, fault)
        if not (children or rule.children):
            return {}
        sequences, by_name = _sort_children(children, counts)
        judge = partial(_sequence_faults, elements[0].tag, rule)
        for element, faults in faulty(elements, sequences, judge):
            for code, message, at in faults:
                self._complain(code, message, element if at is None else element[at])
        known = {name: found for name, found in by_name.items() if name in rule.children}
        for name, found in known.items():
            self.check(found, rule.children[name])
        return known

    def judge(self, element: Element, fault: ValueFault) -> None:
        if fault:
            # A finding names its page already.
            value = "" if element.tag == "loc" or not element.text else f" {quoted(element.text)}"
            self._complain(fault[0], f"<{element.tag}>{value} {fault[1]}", element)

    def judge_attribute(self, element: Element, name: str, fault: ValueFault) -> None:
        if fault:
            message = f"{name}={quoted(element.attrib[name])} of <{element.tag}> {fault[1]}"
            self._complain(fault[0], message, element)

    def _check_stray_text(
        self, elements: list[Element], children: list[Element], *, may_indent: bool
    ) -> None:
        space = XML_SPACE if may_indent else ""
        texts = {*map(_text_of, elements), *map(_tail_of, children)}
        if not any(text and text.strip(space) for text in texts):
            return
        for element in elements:
            text = "".join(filter(None, (element.text, *map(_tail_of, element))))
            if text.strip(space):
                message = f"<{element.tag}> holds the text {quoted(text.strip() or text)}"
                self._complain("stray-text", message, element)

    def _check_attributes(self, elements: list[Element], rule: ElementRule) -> None:
        names = list(map(tuple, map(Element.keys, elements)))
        for element, faults in faulty(elements, names, partial(_attribute_faults, rule)):
            for fault in faults:
                self._complain("attribute", f"<{element.tag}> {fault}", element)
        present = set().union(*set(names))
        for name, judge in rule.attributes.items():
            if name in present and judge is not anything:
                values = [element.get(name) for element in elements]
                for element, found in faulty(elements, values, judge):
                    self.judge_attribute(element, name, found)


def faulty(
    elements: list[Element],
    values: Sequence[_Value | None],
    judge: Callable[[_Value], _Fault | None],
) -> list[tuple[Element, _Fault]]:
    """The elements whose value has a fault, each with that fault. None is no value."""
    faults = {
        value: fault for value in set(values) if value is not None and (fault := judge(value))
    }
    pairs = zip(elements, values, strict=True) if faults else ()
    return [(element, faults[value]) for element, value in pairs if value in faults]


def _sort_children(
    children: list[Element], counts: list[int]
) -> tuple[list[tuple[str, ...]], dict[str, list[Element]]]:
    """The names of each parent's children, and all children by name."""
    tags = list(map(_tag_of, children))
    by_name: defaultdict[str, list[Element]] = defaultdict(list)
    append_each(by_name, tags, children)
    return list(map(tuple, map(islice, repeat(iter(tags)), counts))), by_name


def quoted(text: str) -> str:
    text = hide_credentials(text[:4_096])
    return f"'{text}'" if len(text) <= _MAX_QUOTED else f"'{text[:_MAX_QUOTED]}...'"


def unknown_element(name: str, parent: str, known: list[str]) -> str:
    uri, brace, local = name.removeprefix("{").rpartition("}")
    if not brace:
        match = nearest(name, known)
        return f"<{name}> does not belong in <{parent}>" + (f": is it <{match}>?" if match else "")
    where = f"the unknown namespace {uri}" if uri else "no namespace"
    meant = _URIS.get("xhtml" if local == "link" else local)
    return f"<{local}> is in {where}" + (f", not in {meant}" if meant else "")


def _attribute_faults(rule: ElementRule, names: tuple[str, ...]) -> list[str]:
    unknown = [name for name in names if name not in (*rule.attributes, *_SCHEMA_HINTS)]
    return [
        *(f"lacks '{name}'" for name in rule.required_attributes if name not in names),
        *(f"takes no attribute {quoted(name.rpartition(' ')[2])}" for name in unknown),
    ]


def _sequence_faults(
    parent: str, rule: ElementRule, names: tuple[str, ...]
) -> list[tuple[str, str, int | None]]:
    """The code, the message and the child's position for each fault."""
    faults: list[tuple[str, str, int | None]] = []
    known = list(rule.children)
    counts: Counter[str] = Counter()
    last_rank, last_name = 0, ""
    for at, name in enumerate(names):
        counts[name] += 1
        short = name.rpartition("}")[2]
        is_foreign = parent == "url" and name.startswith(OTHER_NAMESPACES)
        if is_foreign:
            faults.append(("extension-unchecked", f"<{short}> is not checked", at))
        elif name not in rule.children:
            if counts[name] == 1:
                faults.append(("element-unknown", unknown_element(name, parent, known), at))
            continue
        elif counts[name] == (most := rule.children[name].most) + 1:
            faults.append(("element-repeated", f"<{parent}> has more than {most} <{name}>", at))
            continue
        rank = len(known) if is_foreign or name in EXTENSIONS else known.index(name)
        if rank < last_rank:
            faults.append(("element-order", f"<{name}> must come before <{last_name}>", at))
        last_rank, last_name = rank, short
    for name, child in rule.children.items():
        if counts[name] < child.least:
            faults.append(("element-missing", f"<{parent}> has no <{name}>", None))
    return faults
