"""A tuning in words, tables and plots."""

from functools import partial

lazy from matplotlib.figure import Figure

from vizir.evaluation.reports.outline import Grid, Plot, Report, Section
from vizir.evaluation.tuning.records import Contender, Gain, Tuning

_STAGES = {"weights": "learnt weights", "measures": "and measures", "scales": "and scales (tuned)"}
_NOTABLE_EFFORT = 2


def report(tuning: Tuning) -> Report:
    drawn = f", drawn from {tuning.available:,}" if tuning.items < tuning.available else ""
    subject = (
        f"{tuning.queries:,} queries among {tuning.items:,} items{drawn}; "
        f"{tuning.options.folds} folds; descriptors to choose from: {len(tuning.descriptors)}."
    )
    sections = [_scores(tuning), _learnt(tuning), Section("Method", _method(tuning))]
    return Report("Tuning", subject, [*_conclusions(tuning), *tuning.notes], sections)


def _conclusions(tuning: Tuning) -> list[str]:
    named = {contender.name: contender for contender in tuning.contenders}
    default, best, tuned = named["default"], named[tuning.best_built_in], tuning.contenders[-1]
    lead = _with_interval(tuning.over_best_built_in)
    if not tuning.is_new:
        advice = "Keep the default scheme" if best is default else f"Use the built-in scheme {best.name}"
        against = "" if best is default else f", against {default.mean_average_precision:.3f} for the default"
        if best is not default and best.over_default.low <= 0:
            against += ", a lead that may be chance"
        return [
            f"{advice}: its mAP is {best.mean_average_precision:.3f}{against}.",
            f"Learning did not clearly beat it on held-out queries: the difference is {lead}.",
        ]
    share = tuned.over_default.mean / default.mean_average_precision
    sentences = [
        f"Use the tuned scheme. On held-out queries its mAP is {tuned.mean_average_precision:.3f}, against "
        f"{default.mean_average_precision:.3f} for the default: {share:.1%} more, or "
        f"{_with_interval(tuned.over_default)}."
    ]
    if best is not default:
        sentences.append(f"It also beats {best.name}, the best built-in scheme here, by {lead}.")
    leading = [f"{part.descriptor} ({part.influence:.0%})" for part in tuning.parts[:3]]
    sentences.append(f"It relies most on {', '.join(leading)}.")
    if tuned.effort >= _NOTABLE_EFFORT:
        sentences.append(f"Searching with it is about {tuned.effort:.0f} times the default's work.")
    return sentences


def _with_interval(gain: Gain) -> str:
    return f"{gain.mean:+.3f} (95% interval {gain.low:+.3f} to {gain.high:+.3f})"


def _name(contender: Contender) -> str:
    return _STAGES[contender.name] if contender.is_learnt else contender.name


def _scores(tuning: Tuning) -> Section:
    rows = [
        (
            _name(c),
            c.mean_average_precision,
            c.over_default.mean,
            c.over_default.low,
            c.over_default.high,
            c.effort,
        )
        for c in tuning.contenders
    ]
    shown = [c for c in tuning.contenders if c.is_learnt or c.name in ("default", tuning.best_built_in)]
    plot = Plot("The gain in mAP over the default, with 95% intervals", partial(_draw_gains, shown), 2.4)
    return Section(
        "Built-in and learnt schemes",
        [
            plot,
            Grid(("scheme", "mAP", "gain", "at least", "at most", "effort"), rows),
            "Each learnt row goes on from the one above. Gains are over the default, with 95% intervals. "
            "Effort estimates the work of a search, as a multiple of the default's.",
        ],
    )


def _learnt(tuning: Tuning) -> Section:
    rows = [(p.descriptor, p.measure, p.weight, f"{p.scale:g}", p.influence) for p in tuning.parts]
    height = 0.8 + 0.28 * len(rows)
    parts: list[str | Grid | Plot] = [
        Plot("The influence of each descriptor", partial(_draw_parts, tuning), height),
        Grid(("descriptor", "measure", "weight", "scale", "influence"), rows, is_detail=not tuning.is_new),
        "Influence is a descriptor's share of the spread of the merged distance. A scale above 1 makes its "
        "distance count almost linearly; with one below 1, only its close matches count.",
    ]
    used = {part.descriptor for part in tuning.parts}
    if unused := [label for label in tuning.descriptors if label not in used]:
        parts.append(f"These added too little for their cost: {', '.join(unused)}.")
    return Section("The tuned scheme" if tuning.is_new else "What was learnt, and is not recommended", parts)


def _method(tuning: Tuning) -> list[str]:
    split = (
        "Folds split the classes, so the figures hold for classes that the learning never saw."
        if tuning.folds_split_classes
        else "Folds split the items of each class, so the figures hold for new items of these classes, and "
        "say nothing about other classes. The intervals take the queries as independent, which is optimistic."
    )
    is_drawn = tuning.items < tuning.available
    sampled = " A sample is easier to search than the whole library, so mAP there will be lower."
    return [
        split,
        "Each fold's queries searched all items, with a scheme that was learnt without that fold's items. "
        f"The scheme above was then learnt from all folds.{sampled if is_drawn else ''}",
    ]


def _draw_gains(contenders: list[Contender], figure: Figure) -> None:
    axes = figure.subplots()
    for row, contender in enumerate(contenders):
        gain, color = contender.over_default, "C0" if contender.is_learnt else "C7"
        axes.hlines(row, gain.low, gain.high, color=color, linewidth=2)
        axes.plot(gain.mean, row, "o", color=color)
    axes.axvline(0, color="C7", linewidth=0.8)
    axes.set_yticks(range(len(contenders)), [_name(contender) for contender in contenders])
    axes.set(xlabel="Gain in mAP over the default, with its 95% interval", ylim=(len(contenders) - 0.5, -0.5))
    axes.grid(axis="x")


def _draw_parts(tuning: Tuning, figure: Figure) -> None:
    axes, parts = figure.subplots(), tuning.parts
    bars = axes.barh(range(len(parts)), [100 * part.influence for part in parts], height=0.65)
    axes.bar_label(bars, [part.measure for part in parts], padding=4)
    axes.set_yticks(range(len(parts)), [part.descriptor for part in parts])
    axes.set(xlabel="Influence, %", ylim=(len(parts) - 0.5, -0.5))
    axes.margins(x=0.25)
