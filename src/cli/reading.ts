import { type Command, Option } from "commander";

/** Adds the flags that settle what a file leaves in doubt. None has a default, so that a config file can fill them. */
export function addReadingFlags(command: Command): Command {
  const choice = (flags: string, help: string, choices: string[]): Option => new Option(flags, help).choices(choices);
  return command
    .option("--date <column>", "the date column, when it has no usual name")
    .option("--asset <column>", "the asset column, when it has no usual name")
    .addOption(choice("--date-order <order>", "how to read 01/02/2020", ["day-first", "month-first"]))
    .addOption(choice("--decimal <mark>", "the decimal mark, when 1,234 could be either", ["point", "comma"]))
    .addOption(choice("--duplicates <keep>", "which of two conflicting rows to keep", ["first", "last"]));
}
