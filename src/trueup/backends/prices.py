"""What tokens cost: the judge's own `price`, else the list that ships with genai-prices."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from trueup.backends.tokens import Usage
from trueup.domain.settings import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# What both providers charge for writing to the cache, as a multiple of the input price.
_WRITE_PREMIUM = 1.25
# Some prices change with the hour or the date, so a look-up holds for a quarter of an hour.
_PERIOD = 900


@dataclass(frozen=True, slots=True)
class TokenPrices:
    """US dollars a million tokens. A prompt longer than a tier's start moves the whole call to that tier."""

    base: float
    tiers: tuple[tuple[int, float], ...] = ()

    def at(self, prompt: int) -> float:
        return next((rate for start, rate in reversed(self.tiers) if prompt > start), self.base)

    def most(self, prompt: int) -> float:
        return max([self.base, *(rate for start, rate in self.tiers if prompt > start)])


@dataclass(frozen=True, slots=True)
class Tariff:
    input: TokenPrices
    cached: TokenPrices
    written: TokenPrices
    output: TokenPrices
    call: float = 0

    def usd(self, usage: Usage) -> float:
        prompt = usage.input
        millionths = (
            max(0, prompt - usage.cached - usage.written) * self.input.at(prompt)
            + usage.cached * self.cached.at(prompt)
            + usage.written * self.written.at(prompt)
            + usage.output * self.output.at(prompt)
        )
        return millionths / 1e6 + self.call

    def most_usd(self, usage: Usage) -> float:
        """For any call of at most this many tokens, however the cache treats them."""
        prompt = usage.input
        dearest = max(rate.most(prompt) for rate in (self.input, self.cached, self.written))
        return (prompt * dearest + usage.output * self.output.most(prompt)) / 1e6 + self.call


class Prices:
    """The prices of one judge. Every figure is None when they are unknown."""

    def __init__(self, model: str, url: str, own: Price | None = None) -> None:
        self._model, self._url = model, url
        self._own = None if own is None else _own_tariff(own)
        self._charged: set[Tariff] = set()

    def usd(self, usage: Usage, model: str | None = None, service_tier: str | None = None) -> float | None:
        """`model` and `service_tier` are those that the reply names."""
        tariff = self._tariff(model or self._model, service_tier) or self._tariff(self._model, service_tier)
        if tariff is None:
            return None
        # A gateway may answer with a dearer model or tier than was asked for. Later bounds allow for it.
        self._charged.add(tariff)
        return tariff.usd(usage)

    def most_usd(self, usage: Usage) -> float | None:
        if self._own:
            return self._own.most_usd(usage)
        coming = _through_the_day(self._model, self._url, _period())
        return max(tariff.most_usd(usage) for tariff in (*coming, *self._charged)) if coming else None

    def _tariff(self, model: str, service_tier: str | None) -> Tariff | None:
        return self._own or _listed(model, self._url, service_tier, _period())


def _own_tariff(price: Price) -> Tariff:
    cached = price.input if price.cached is None else price.cached
    written = price.input * _WRITE_PREMIUM
    return Tariff(
        TokenPrices(price.input), TokenPrices(cached), TokenPrices(written), TokenPrices(price.output), price.call
    )


def _period() -> int:
    return int(time.time() // _PERIOD)


@lru_cache(maxsize=256)
def _through_the_day(model: str, url: str, period: int) -> frozenset[Tariff]:
    """Off-peak hours may end while a call is in flight."""
    tariffs = (_listed(model, url, None, period + hour * 3600 // _PERIOD) for hour in range(24))
    return frozenset(filter(None, tariffs))


@lru_cache(maxsize=1024)
def _listed(model: str, url: str, service_tier: str | None, period: int) -> Tariff | None:
    entry = _entry(model, url)
    if entry is None:
        return None
    when = datetime.fromtimestamp(0, UTC) + timedelta(seconds=period * _PERIOD)
    prices = entry.get_prices(when, {"service_tier": service_tier} if service_tier else None)
    if model.endswith(":free") and entry.id.endswith(":free"):
        return _own_tariff(Price())
    input_rate, output_rate = _rate(prices, "input_mtok"), _rate(prices, "output_mtok")
    # Research models also charge for tokens that no request can cap.
    if input_rate is None or output_rate is None or _rate(prices, "output_reasoning_mtok"):
        return None
    thousand_calls = _rate(prices, "requests_kcount")
    return Tariff(
        input=input_rate,
        cached=_rate(prices, "cache_read_mtok") or input_rate,
        written=_rate(prices, "cache_write_mtok") or input_rate,
        output=output_rate,
        call=thousand_calls.base / 1000 if thousand_calls else 0,
    )


@lru_cache(maxsize=256)
def _entry(model: str, url: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    snapshot = get_snapshot()
    try:
        sellers = [snapshot.find_provider(None, None, f"{url}/")]
    except LookupError:
        # An unlisted server with a closed model is a gateway to its maker. Open weights have no one price.
        makers = () if "gpt-oss" in model.lower() else ("openai", "anthropic")
        sellers = [seller for maker in makers if (seller := find_provider_by_id(snapshot.providers, maker))]
    found = (seller.find_model(model.lower(), all_providers=snapshot.providers) for seller in sellers)
    return next(filter(None, found), None)


def _rate(prices: "ModelPrice", name: str) -> TokenPrices | None:
    from genai_prices.types import TieredPrices

    price = getattr(prices, name)
    if isinstance(price, TieredPrices):
        return TokenPrices(float(price.base), tuple((tier.start, float(tier.price)) for tier in price.tiers))
    return None if price is None else TokenPrices(float(price))
