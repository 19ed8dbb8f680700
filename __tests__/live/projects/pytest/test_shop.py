"""Data tests over the shop's seeds. Their assertions include the invalid values."""

import csv
from collections.abc import Callable
from pathlib import Path

import pytest

RecordProperty = Callable[[str, str], None]


def read_rows(table: str) -> list[dict[str, str]]:
    with Path(f"dbt/seeds/raw_{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("currency", [payment["currency"] for payment in read_rows("payments")])
def test_currency_is_known(currency: str, record_property: RecordProperty) -> None:
    record_property("subject", "payments.currency")
    record_property("owner", "@acme/finance")
    assert currency in {"EUR", "GBP", "USD"}


def test_customers_have_an_email(record_property: RecordProperty) -> None:
    record_property("subject", "customers.email")
    record_property("severity", "warn")
    assert all([customer["email"] for customer in read_rows("customers")])


@pytest.mark.skip(reason="The shop has no refunds yet")
def test_refunds_match_payments() -> None:
    assert len(read_rows("refunds")) <= len(read_rows("payments"))
