import type { Finding } from "../../../evaluation/results.ts";
import { counted } from "../../format.ts";
import { folded } from "../layout.ts";
import type { Lineup } from "../lineup.ts";
import { type Markup, markup } from "../markup.ts";
import { listed } from "../text.ts";

const MOST_MESSAGES = 8;
const MOST_SUBJECTS = 4;

/** With more kinds of finding than this, their explanations would push the table off the first screen. */
const MOST_EXPLAINED = 3;

const KINDS: Record<Finding["code"], readonly [heading: string, explanation: string]> = {
  leak: ["A likely leak", "It probably holds data from the future."],
  "look-ahead": ["Stamped before it was known", "Its values change as quarters end, before accounts are published."],
  "short-side": ["Most of the profit is on shorts", "Every stock was taken to be borrowable."],
  limits: ["Some limits could not be kept", "The portfolio came as near to them as it could."],
  "too-good": ["Too good to trust", "The scores may have seen the test dates."],
  "volatility-bet": ["Mostly a bet on volatility", "The scores follow how far a stock moves, not which way."],
  "beta-bet": ["Partly a bet on the market", "Some of the result is the market's. Read the beta-free figure."],
  "day-late": ["Fades when traded a day late", "The result needs trades at the close that made the signal."],
  "constant-score": ["Never held a position", "The scores gave the portfolio nothing to choose between."],
  "flat-dates": ["Held nothing on some dates", "Those dates count as returns of 0."],
  survivorship: ["Failed stocks seem to be missing", "A list of survivors flatters risky stocks."],
  "unknown-returns": ["Some holdings have no return", "They were counted as earning nothing."],
  "index-gap": ["The index lags these stocks", "Merely holding them beat it. It may leave out dividends."],
  "skipped-dates": ["Some dates were skipped", "They had one stock or no known return."],
};

function group(members: readonly Finding[], explained: boolean): Markup {
  const [heading, explanation] = KINDS[members[0].code];
  const subjects = members.map(({ subject }) => subject).filter((subject) => subject !== "panel");
  const unshown = members.length - MOST_MESSAGES;
  const line = markup`<b>${heading}</b>${subjects.length > 0 && `: ${listed(subjects, MOST_SUBJECTS)}`}`;
  return folded(
    [line, explained && markup`<small>${explanation}</small>`],
    [
      members.slice(0, MOST_MESSAGES).map(({ message }) => markup`<p>${message}</p>`),
      unshown > 0 && markup`<p>results.json has ${counted(unshown, "more finding")} of this kind.</p>`,
    ],
  );
}

/** One line for each kind of finding, which opens to its messages. Those on the best trials come first. */
export function findingsList(findings: readonly Finding[], { trials }: Lineup): Markup {
  const places = new Map(trials.map(({ name, place }) => [name, place]));
  const placeOf = ({ subject }: Finding): number => places.get(subject) ?? 0;
  const ordered = findings.toSorted((one, other) => placeOf(one) - placeOf(other));
  const codes = [...new Set(findings.map(({ code }) => code))];
  const groups = codes.map((code) =>
    group(
      ordered.filter((finding) => finding.code === code),
      codes.length <= MOST_EXPLAINED,
    ),
  );
  const none = markup`<p>None of the checks for leaks, hidden bets and gaps in the data found anything.</p>`;
  return markup`<div class="findings"><h2>Findings</h2>${groups.length > 0 ? groups : none}</div>`;
}
