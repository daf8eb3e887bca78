"""Step 5: turn the measurements into an answer, say it in sentences, and advise on what to do."""

from collections import Counter
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from riskbook.synthetic.auditing._differences import Diagnosis
from riskbook.synthetic.auditing._gaps import (
    ClassScore,
    Gaps,
    MeanGap,
    ModelPair,
    ModelScore,
    Subgroup,
)
from riskbook.synthetic.auditing._leaks import Copies

BLAMED = ("worse", "useless")
ROWS_IN_CLASS = 50  # enough to see a recall halved
ANSWERS = {"yes": "Yes.", "partly": "Partly.", "no": "No.", "unknown": "This audit cannot tell."}
CAUSES = {
    "features": "mainly the features",
    "labels": "mainly the labels",
    "both": "features and labels alike",
    "rows": "too few rows",
    "shares": "the class shares",
}
ROWS_FOR_A_CAUSE = 2000
FEWEST_ROWS = 20  # with fewer, any other advice is beside the point
PLAIN_UNITS = {"log_loss": "nats", "brier": "in Brier score"}  # the others are shown in points
LEAKS = {
    "copies": "Leak: the synthetic table copies test rows, exactly or nearly. The "
    "synthetic-trained models look better than they are, so the gaps are underestimated.",
    "gain": "Likely leak: a synthetic-trained model beats every real-trained one by a gain too "
    "large to believe. Test rows or their labels may have reached the generator.",
}
SPLIT_FIRST = (
    "Split the real table before fitting: set a quarter of its rows aside, fit the generator to "
    "the rest, and pass the rows set aside as the test table (--test)."
)
_MEANING = {
    "useful": "any loss is shown to be small",
    "worse": "training on the synthetic rows is measurably worse, and the loss may matter",
    "useless": "training on the synthetic rows is not measurably better than guessing",
    "unclear": "no loss was found, but the rows are too few to judge each model alone",
    "no signal": "even real rows do not measurably beat guessing, so a small gap proves nothing",
}


@dataclass(frozen=True)
class RowsNeeded:
    """Sizes at which the audit would probably reach an answer."""

    real: int
    synthetic: int
    test: int


class Evidence(NamedTuple):
    """All that the earlier steps found out about one synthetic table."""

    metric: str
    sizes: RowsNeeded
    leak: str | None
    fresh_test: bool  # there is a test table, and its rows are not in the real one
    copies: Copies
    gaps: Gaps
    diagnosis: Diagnosis


class Verdict(NamedTuple):
    """What follows from the evidence."""

    answer: str
    text: str
    next_step: str
    rows_needed: RowsNeeded | None


def _blamed(gaps: Gaps) -> bool:
    """Whether a model is clearly harmed, or the mean gap is clearly past the margin."""
    return any(m.verdict in BLAMED for m in gaps.models) or gaps.mean.total_low > gaps.mean.margin


def _answer(found: Evidence) -> str:
    """Can you train on it: yes, partly, no or unknown."""
    gaps, fates = found.gaps, {each.verdict for each in found.gaps.recalls}
    if _blamed(gaps):
        useful = gaps.mean.non_inferior or any(m.verdict == "useful" for m in gaps.models)
        return "no" if gaps.mean.gap > gaps.mean.lead / 2 and not useful else "partly"
    if "lost" in fates or gaps.subgroups or any(p.verdict == "reverses" for p in gaps.pairs):
        return "partly"
    trusted = found.fresh_test and not found.leak
    return "yes" if gaps.mean.non_inferior and "in doubt" not in fates and trusted else "unknown"


def _round_up(rows: float) -> int:
    unit = 10 ** max(floor(log10(rows)) - 1, 0)
    return ceil(rows / unit) * unit


def growth(test: float, total: float, wanted: float) -> tuple[float, float]:
    """By what factors the training tables and the test set must grow to narrow an interval.

    Each part of the squared width is taken to fall in inverse proportion to its rows.
    """
    training = max(total**2 - test**2, 0.0)
    tables = max(2 * training / wanted**2, 1.0)  # leave at least half for the test rows
    return tables, max(test**2 / (wanted**2 - training / tables), 1.0)


def grown(sizes: RowsNeeded, factors: list[tuple[float, float]]) -> RowsNeeded:
    """Sizes that satisfy every pair of factors."""
    tables, test = map(max, zip(*factors, strict=True))
    now = (sizes.real, tables), (sizes.synthetic, tables), (sizes.test, test)
    return RowsNeeded(*(_round_up(n * factor) if factor > 1 else n for n, factor in now))


def _rows_needed(gaps: Gaps, sizes: RowsNeeded) -> RowsNeeded | None:
    """Sizes at which the mean gap's interval could not hold both zero and the margin."""
    factors, mean, best = [], gaps.mean, gaps.best_lead
    if not mean.has_lead:
        if best.estimate > 0:  # first the lead itself must be shown
            factors.append((1.0, ((best.high - best.low) / best.estimate) ** 2))
    elif not mean.non_inferior and mean.margin > 0:
        test, total = gaps.mean_test.high - gaps.mean_test.low, mean.total_high - mean.total_low
        factors.append(growth(test, total, mean.margin))
    for each in gaps.recalls:
        if each.verdict == "in doubt":
            trained = max(each.real_share * min(sizes.real, sizes.synthetic), 1)
            factors.append((max(ROWS_IN_CLASS / trained, 2), max(ROWS_IN_CLASS / each.n_test, 2)))
    return grown(sizes, factors) if factors else None


def joined(names: list[str], most: int = 5) -> str:
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def amount(value: float, metric: str) -> str:
    """A difference of losses: in percentage points, unless the loss is not a share."""
    return f"{value:+z.4f}" if metric in PLAIN_UNITS else f"{100 * value:+z.2f}"


def unit(metric: str) -> str:
    return PLAIN_UNITS.get(metric, "points")


def span(low: float, high: float, metric: str) -> str:
    return f"{amount(low, metric)} to {amount(high, metric)}"


def _gap(each: MeanGap | ModelScore | Subgroup, metric: str) -> str:
    interval = span(each.total_low, each.total_high, metric)
    return f"{amount(each.gap, metric)} {unit(metric)} ({interval})"


def _training(found: Evidence, answer: str) -> list[str]:
    mean, models, metric = found.gaps.mean, found.gaps.models, found.metric
    opening = f"Can you train on it? {ANSWERS[answer]} The mean gap is {_gap(mean, metric)}."
    if found.leak and answer == "unknown":
        return [opening]
    if not mean.has_lead:
        opening += " No model clearly beats guessing, even when trained on real rows."
    else:
        opening += (
            f" With 95% confidence it is at most {amount(mean.upper, metric)}, which is "
            f"{'within' if mean.non_inferior else 'past'} the margin of "
            f"{amount(mean.margin, metric)}."
        )
    if answer == "yes" and len(models) > 1:
        opening += " This yes is about the mean of the models, not about each."
    sentences = []
    for verdict, meaning in _MEANING.items():
        if names := [score.name for score in models if score.verdict == verdict]:
            sentences.append(f"For {joined(names)}, {meaning}.")
    past = [f"{m.name}, with {_gap(m, metric)}" for m in models if m.gap > mean.margin > 0]
    if past and len(models) > 1:
        sentences.append(f"Own gap past the margin: {'; '.join(past)}.")
    return [opening, " ".join(sentences)]


def _hurt_by_additions(found: Evidence) -> list[ModelScore]:
    """If the table is the real one with rows added, the models that clearly lose by them."""
    copies, sizes = found.copies, found.sizes
    whole = copies.beyond_chance and copies.exact == sizes.real
    added = whole and copies.synthetic_rows < sizes.synthetic
    return [model for model in found.gaps.models if added and model.total_low > 0]


def _copied(found: Evidence) -> str:
    copies, sizes = found.copies, found.sizes
    others = sizes.synthetic - copies.synthetic_rows
    if copies.beyond_chance and others == 0:
        said = "Every synthetic row is a copy of a real training row."
    elif copies.beyond_chance and copies.exact == sizes.real:
        said = f"The table holds all {sizes.real:,} real training rows, and {others:,} others."
        if hurt := [f"{m.name} by {_gap(m, found.metric)}" for m in _hurt_by_additions(found)]:
            said += f" The others hurt {joined(hurt)}."
        elif found.gaps.mean.gap > 0:
            said += " By the estimate, the others hurt more than they help."
    else:
        said = (
            f"Of the {sizes.real:,} real training rows, {copies.exact:,} are copied and about "
            f"{copies.near:,} more nearly copied."
        )
        if not found.leak and copies.exact + copies.near:
            said += f" Coincidence alone would give about {copies.expected:,} in all."
    return f"{said} This count is no measure of privacy."


def _class(each: ClassScore) -> str:
    opening = f"Class {each.name!r} {'is' if each.verdict == 'lost' else 'may be'} lost"
    if not each.real_recall:
        return f"{opening}: the synthetic table has no row of it."
    before, after = each.real_recall, each.synthetic_recall
    name = max(before, key=lambda name: before[name] - after[name])
    return f"{opening}: with {name} its recall goes from {before[name]:.0%} to {after[name]:.0%}."


def _change_of_share(each: ClassScore) -> float:
    """On the scale of square roots, where a rare class's change counts for more."""
    return abs(each.synthetic_share**0.5 - each.real_share**0.5)


def _shares(found: Evidence) -> list[str]:
    if found.diagnosis.shares is None:
        return []
    moved = max(found.gaps.recalls, key=_change_of_share)
    change = (
        f"class shares changed: {moved.name!r} is {moved.real_share:.1%} of real rows and "
        f"{moved.synthetic_share:.1%} of synthetic ones."
    )
    if not found.diagnosis.shares.only:
        return [f"The {change}"]
    sentences = [f"As far as the audit can see, only the {change}"]
    survives = found.diagnosis.shares.survives
    if ranked := [each for each in survives if each.real_auc and each.synthetic_auc]:
        best = max(ranked, key=lambda each: each.real_auc or 0)
        sentences.append(
            f"What survives: {best.name} ranks rows with an AUC of {best.synthetic_auc:.3f}, "
            f"against {best.real_auc:.3f} on real rows."
        )
    if survives:
        gap = amount(max(each.restored_gap for each in survives), found.metric)
        sentences.append(
            f"Thinned to the real shares, its largest gap is {gap} {unit(found.metric)}."
        )
    return [" ".join(sentences)]


def _choosing(pairs: list[ModelPair]) -> str:
    counts = Counter(pair.verdict for pair in pairs)
    if counts["reverses"]:
        pair = next(pair for pair in pairs if pair.verdict == "reverses")
        answer = (
            f"Not safely: it reverses a ranking. Real rows prefer {pair.real_winner}, and "
            f"synthetic rows {pair.synthetic_winner}."
        )
    elif not counts["agrees"]:
        answer = "This audit cannot tell."
    else:
        answer = "Yes." if counts["agrees"] == len(pairs) else "For some pairs."
    return (
        f"Can you choose models on it? {answer} Pairs that agree with real data: "
        f"{counts['agrees']}; that reverse: {counts['reverses']}; too close to call: "
        f"{counts['too close to call']}."
    )


def _causes(found: Evidence) -> str:
    phrases = [
        f"{cause} for {joined(names)}"
        for mainly, cause in CAUSES.items()
        if (names := [source.name for source in found.diagnosis.sources if source.mainly == mainly])
    ]
    said = f"By an estimate: {'; '.join(phrases)}." if phrases else ANSWERS["unknown"]
    return f"Where does the loss come from? {said}"


def _in_words(found: Evidence, answer: str) -> str:
    """The verdict: one line for each question that the audit could ask."""
    lines = [LEAKS[found.leak]] if found.leak else []
    if found.copies.beyond_chance or found.leak:
        lines.append(_copied(found))
    lines += _training(found, answer)
    if not found.fresh_test and not found.leak:
        lines.append(
            "This is optimistic if the generator saw the test rows, so the answer cannot be yes."
        )
    for group in found.gaps.subgroups[:1]:  # the others mostly overlap it
        lines.append(
            f"A subgroup is harmed: {group.name}. On its {group.n_test:,} test rows the mean gap "
            f"is {_gap(group, found.metric)}."
        )
    if absent := [
        repr(c.name) for c in found.gaps.recalls if c.real_share and not c.synthetic_share
    ]:
        lines.append(f"Models trained on the synthetic table never predict {joined(absent)}.")
    if doubtful := [each for each in found.gaps.recalls if each.verdict]:
        rest = [repr(each.name) for each in doubtful[3:]]
        others = [f"See also {joined(rest)}."] if rest else []
        lines.append(" ".join([*map(_class, doubtful[:3]), *others]))
    lines += _shares(found)
    lines += [
        f"Column {c.name!r} has a {c.note}"
        for c in found.diagnosis.columns[:3]
        if c.scale is not None
    ]
    if found.diagnosis.cause and found.diagnosis.sources:
        lines.append(_causes(found))
    if found.gaps.pairs:
        lines.append(_choosing(found.gaps.pairs))
    if not (found.copies.beyond_chance or found.leak):
        lines.append(_copied(found))
    return "\n".join(lines)


def _more_rows(found: Evidence, needed: RowsNeeded) -> str:
    sizes = [
        f"{wanted:,} {kind} rows (you have {have:,})"
        for wanted, have, kind in [
            (needed.test, found.sizes.test, "test"),
            (needed.real, found.sizes.real, "real training"),
            (needed.synthetic, found.sizes.synthetic, "synthetic"),
        ]
        if wanted > have
    ]
    rough = " The training rows are a rough guess." if needed.real > found.sizes.real else ""
    return f"About {joined(sizes or ['as many rows again'])} should settle it.{rough}"


def _repair(found: Evidence, cause: str | None) -> str:
    differing = [repr(column.name) for column in found.diagnosis.columns if column.differs][:3]
    where = (
        f"starting with {joined(differing)}" if differing else "whose joint distribution is wrong"
    )
    wanted = max(ROWS_FOR_A_CAUSE, 4 * min(found.sizes.real, found.sizes.synthetic))
    return {
        "rows": f"Generate more rows, {found.sizes.real:,} or more, and audit again.",
        "shares": "Resample or reweight the synthetic classes to their real shares, or use the "
        "models only to rank rows (check that with the metric auc).",
        "features": f"Mend the generator's features, {where}.",
        "labels": "Mend how the label depends on the features, for instance by relabelling the "
        "synthetic rows with draws from the probabilities that a real-trained model gives.",
        "both": f"Mend both the labels and the features, {where}.",
    }.get(
        cause or "",
        f"The cause is not known; about {wanted:,} rows in each table may show it."
        if found.diagnosis.fidelity
        else "Audit again with 200 rows or more and decompose=True, to look for the cause.",
    )


def _settle(found: Evidence, needed: RowsNeeded | None) -> str:
    """The cheapest thing that would turn "unknown" into an answer."""
    gaps, mean, brier = found.gaps, found.gaps.mean, found.gaps.by_brier
    rows = f" {_more_rows(found, needed)}" if needed else ""
    by_brier = "audit again with the metric brier"
    if not mean.has_lead:
        opening = "No model beats guessing on real rows"
        if brier and brier.has_lead:
            return f"{opening}, by the error. Their probabilities do, so {by_brier}."
        return f"{opening}, so there may be nothing to lose. Try other models or features.{rows}"
    if any(each.verdict == "in doubt" for each in gaps.recalls):
        return rows.strip()
    otherwise = f" Otherwise, a{rows[2:]}" if rows else ""
    if brier and brier.non_inferior:
        return f"These rows can settle it by a more precise metric: {by_brier}.{otherwise}"
    if 0 < mean.upper < mean.lead / 2:
        enough = _round_up(mean.upper * 1e6) / 1e6
        loss = f"{amount(enough, found.metric)} {unit(found.metric)}"
        return f"If you can afford a gap of {loss}, state it: --margin {enough:g}.{otherwise}"
    return rows.strip() or "On average the models do not beat guessing; audit only those that do."


def _next_step(found: Evidence, answer: str, needed: RowsNeeded | None) -> str:
    """The one thing most worth doing."""
    gaps, cause = found.gaps, found.diagnosis.cause
    if not found.fresh_test and (found.leak or answer == "unknown" and gaps.mean.non_inferior):
        return SPLIT_FIRST
    if found.leak:
        return "Fit the generator without the test rows, and audit again."
    if answer != "yes" and found.sizes.synthetic < min(FEWEST_ROWS, found.sizes.real):
        return _repair(found, "rows")
    if absent := [repr(c.name) for c in gaps.recalls if c.verdict and not c.synthetic_share]:
        return f"Make the generator produce class {joined(absent)}, and audit again."
    if units := [repr(c.name) for c in found.diagnosis.columns if c.scale is not None]:
        return f"Check the unit of {joined(units)}, and audit again."
    if _hurt_by_additions(found):
        return "Train on the real rows alone, since the added rows hurt."
    lost = [repr(each.name) for each in gaps.recalls if each.verdict == "lost"]
    if lost and cause in (None, "unknown"):
        return f"Mend the generator's rows of class {joined(lost)}, and audit again."
    if lost:
        return f"{_repair(found, cause)} The loss is worst in class {joined(lost)}."
    if gaps.subgroups and _blamed(gaps) and cause in CAUSES:
        return f"{_repair(found, cause)} The worst subgroup is {gaps.subgroups[0].name}."
    if gaps.subgroups:
        return f"Mend the generator's rows in this subgroup: {gaps.subgroups[0].name}."
    if _blamed(gaps):
        return _repair(found, cause)
    if answer == "partly":
        return "Choose between models on real rows, since this table reverses their ranking."
    if answer == "unknown":
        return _settle(found, needed) + ("" if found.fresh_test else f" {SPLIT_FIRST}")
    if found.copies.beyond_chance:
        return "You can train on it, but it copies real rows: guard it as you do the real table."
    return "Train on it, and confirm the final model on real rows."


def judge(found: Evidence) -> Verdict:
    """Answer the question, and give the reasons."""
    answer = _answer(found)
    needed = (
        _rows_needed(found.gaps, found.sizes) if answer == "unknown" and not found.leak else None
    )
    return Verdict(answer, _in_words(found, answer), _next_step(found, answer, needed), needed)


NO_MODELS = Verdict(
    "unknown",
    "No model could be fitted to both tables, so there is no verdict; see the warnings.",
    "Read the warnings, and pass models that can be fitted to these tables.",
    None,
)
