import genai_prices
import pytest
from genai_prices.data import providers
from support.asking import CLAUDE, GPT, REQUEST, ask, opened
from support.scripted_server import Answer

from trueup.backends.prices import Prices
from trueup.backends.tokens import Usage, most_usage
from trueup.domain.exchange import Request
from trueup.domain.settings import JudgeSettings, Price

# Addresses here only choose a price list. Nothing is sent to them.
OPENAI, ANTHROPIC, LOOPBACK = "https://api.openai.com/v1", "https://api.anthropic.com", "http://127.0.0.1:1"
USAGES = [Usage(1000, 50), Usage(5000, 900, cached=3000, written=1500), Usage(300_000, 10, written=300_000)]


@pytest.mark.parametrize(("seller", "url"), [("openai", OPENAI), ("anthropic", ANTHROPIC)])
def test_every_listed_model_costs_what_genai_prices_says_and_no_more_than_the_bound(seller, url):
    compared = 0
    for model in next(provider for provider in providers if provider.id == seller).models:
        prices = Prices(model.id, url)
        for usage in USAGES:
            if (most := prices.most_usd(Usage(usage.input + 1, usage.output))) is None:
                continue
            theirs = genai_prices.Usage(
                input_tokens=usage.input,
                output_tokens=usage.output,
                cache_read_tokens=usage.cached,
                cache_write_tokens=usage.written,
            )
            expected = float(genai_prices.calc_price(theirs, model.id, provider_id=seller).total_price)
            assert prices.usd(usage) == pytest.approx(expected), model.id
            assert expected <= most
            compared += 1
    assert compared > 40


@pytest.mark.parametrize("model", ["acme-1", "llama3.2", "mistral", "gpt-oss-120b"])
def test_an_unknown_price_is_none(model):
    backend = opened(f"openai:{model}", base_url=LOOPBACK)
    assert backend.most_usd(REQUEST) is backend.likely_usd(REQUEST) is backend.prices.usd(USAGES[0]) is None


def test_the_address_chooses_the_seller():
    assert Prices("openai/gpt-4o", "https://openrouter.ai/api/v1").usd(Usage(10**6, 0)) == 2.5
    assert Prices("gpt-4o", "https://api.groq.com/openai/v1").usd(Usage(10**6, 0)) is None


def test_the_judges_own_price_wins():
    prices = Prices("gpt-4o", OPENAI, Price(input=1, cached=0.5, output=2, call=0.01))
    usage = Usage(1000, 100, cached=200, written=400)
    assert prices.usd(usage, "gpt-4o") == pytest.approx(0.01 + (400 + 100 + 500 + 200) / 1e6)
    assert prices.most_usd(usage) == pytest.approx(0.01 + (1250 + 200) / 1e6)
    assert Prices("acme-1", LOOPBACK, Price()).most_usd(usage) == 0


def test_the_model_that_answered_is_priced():
    reply = ask(GPT, Answer(model="gpt-4o-mini-2024-07-18", input_tokens=1000, output_tokens=100))
    assert (reply.model, reply.usd) == ("gpt-4o-mini-2024-07-18", pytest.approx(0.00021))


@pytest.mark.parametrize(("model", "tier"), [("gpt-4o", None), ("gpt-4o-mini", "priority")])
def test_a_dearer_answer_raises_the_bound(model, tier):
    prices, usage = Prices("gpt-4o-mini", LOOPBACK), USAGES[0]
    before = prices.most_usd(usage)
    assert before < prices.usd(usage, model, tier) <= prices.most_usd(usage)


@pytest.mark.parametrize(("sign", "tokens"), [("a", 1), ("😀", 4), ("\ufdfa", 33)])
def test_the_bound_allows_a_token_for_every_byte(sign, tokens):
    usage = most_usage(Request(sign * 10_000), JudgeSettings(spec=GPT, max_tokens=77))
    assert usage.input > tokens * 10_000
    assert usage.output == 77


@pytest.mark.parametrize("spec", [GPT, CLAUDE])
def test_the_estimate_is_near_a_usual_call(spec):
    request = Request("The parcel arrived late and damaged. " * 100, "Be fair. " * 50, REQUEST.schema)
    backend = opened(spec, base_url=LOOPBACK)
    assert backend.likely_usd(request) == pytest.approx(backend.prices.usd(Usage(900, 60)), rel=0.4)
    assert opened(spec, base_url=LOOPBACK, reasoning_effort="high").likely_usd(request) > backend.likely_usd(request)
