import { isTradingColumn } from "../panel/trading-columns.ts";
import { checkSize, type Frame, type RawColumn } from "../table/frame.ts";
import { duckdb, fileLiteral, withConnection } from "./duckdb.ts";
import { columnNames } from "./header.ts";
import { lastDaysOf, localTimes, MINUTE, timeNotes } from "./parquet-times.ts";
import type { FrameRequest } from "./request.ts";
import { select, type Selection, selectTexts } from "./select.ts";

/** The metadata key that marks our files. Its value lists the true column names, which DuckDB may have altered. */
export const PARQUET_TAG = "rankfolio";

/** The key of a panel's recipe. */
export const RECIPE_TAG = "rankfolio_recipe";

const BATCH_CELLS = 1_000_000;
const NUMERIC = /^(BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL)$/;
const TEMPORAL = /^(DATE|TIMESTAMP)/;

const isZoned = (type: string): boolean => /^TIMESTAMP_?TZ/.test(type);
const mayBePeriods = (name: string): boolean => /date|period|index|month|week|quarter|year/i.test(name);

/** A Parquet file's key-value metadata. */
export async function parquetMetadata(path: string): Promise<Map<string, string>> {
  const pairs = await selectTexts(["key", "try(decode(value))"], `parquet_kv_metadata(${fileLiteral(path)})`);
  return new Map(pairs.map(([key, value]) => [key, value]));
}

function isRenamed(seen: string, name: string): boolean {
  return seen !== name && seen.replace(/_\d+$/, "").toLowerCase() === name.toLowerCase();
}

/** DuckDB renames columns that differ only by letter case; the file knows better. */
async function trueNames(path: string, seen: string[], tag?: string): Promise<string[]> {
  const stored =
    tag === undefined
      ? (await selectTexts(["name"], `parquet_schema(${fileLiteral(path)})`)).flat().slice(1)
      : (JSON.parse(tag) as string[]);
  // Other programs copy metadata into files whose columns they have changed, hence the check.
  const fits =
    stored.length === seen.length && stored.every((name, at) => isRenamed(seen[at], name) || seen[at] === name);
  return fits ? stored : seen;
}

/** Each column's name and type, as DuckDB sees them. */
function describe(sql: string): Promise<{ name: string; type: string }[]> {
  return withConnection(async (connection) => {
    const api = duckdb();
    const statement = await api.prepare(connection, `FROM ${sql}`);
    return Array.from({ length: api.prepared_statement_column_count(statement) }, (_, at) => ({
      name: api.prepared_statement_column_name(statement, at),
      type: api.Type[api.prepared_statement_column_type(statement, at)],
    }));
  });
}

/** A few columns a query, two queries at a time: little is ever held twice, and even one row group uses two cores. */
async function selectInBatches(selections: Selection[], sql: string, rowCount: number): Promise<RawColumn[]> {
  const width = Math.ceil(BATCH_CELLS / (rowCount + 1));
  const batches: RawColumn[][] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    for (let batch; (batch = next++) * width < selections.length;) {
      batches[batch] = await select(selections.slice(batch * width, (batch + 1) * width), sql);
    }
  };
  await Promise.all([work(), work()]);
  return batches.flat();
}

/** Reads a Parquet file. FLOAT columns stay 32 bits wide. */
export async function readParquet(path: string, request: FrameRequest): Promise<Frame> {
  const sql = `read_parquet(${fileLiteral(path)}, hive_partitioning = false)`;
  const described = await describe(sql);
  const [seen, types] = [described.map(({ name }) => name), described.map(({ type }) => type)];
  const mayBeRenamed = seen.some((name) => /_\d+$/.test(name) && seen.some((other) => isRenamed(name, other)));
  const needsMetadata =
    mayBeRenamed ||
    seen.some(isTradingColumn) ||
    types.some((type, at) => isZoned(type) || (type === "BIGINT" && mayBePeriods(seen[at])));
  const metadata = needsMetadata ? await parquetMetadata(path) : new Map<string, string>();
  const names = columnNames(path, mayBeRenamed ? await trueNames(path, seen, metadata.get(PARQUET_TAG)) : seen);

  const rowCount = Number((await selectTexts(["count(*)"], sql))[0][0]);
  const used = [...names.keys()].filter((at) => !request.isUnused(names[at]));
  checkSize(path, rowCount, used.length, request.mostRows);
  const selections = used.map((at): Selection => {
    const [column, type] = [`#${at + 1}`, types[at]];
    if (type === "DATE") return { sql: `(${column} - DATE '1970-01-01') * 1440`, type: "DOUBLE" };
    if (TEMPORAL.test(type)) {
      return {
        sql: `floor(epoch_ms(${column}::${isZoned(type) ? "TIMESTAMPTZ" : "TIMESTAMP"}) / ${MINUTE})`,
        type: "DOUBLE",
      };
    }
    if (!NUMERIC.test(type) || request.isText(names[at])) return { sql: column, type: "VARCHAR" };
    return { sql: column, type: type === "FLOAT" ? "FLOAT" : "DOUBLE" };
  });
  const values = await selectInBatches(selections, sql, rowCount);

  const columns = new Map<string, RawColumn>(names.map((name) => [name, { cells: [] }]));
  const notes = await timeNotes(metadata);
  used.forEach((at, position) => {
    const [name, column] = [names[at], values[position]];
    const { zone, period } = notes.get(name) ?? {};
    if (TEMPORAL.test(types[at])) columns.set(name, localTimes(column, isZoned(types[at]) ? zone : undefined));
    else columns.set(name, period ? lastDaysOf(column, period, `${path}, column "${name}",`) : column);
  });
  const recipe = metadata.has(RECIPE_TAG) ? (JSON.parse(metadata.get(RECIPE_TAG)!) as object) : undefined;
  return { source: path, rowCount, columns, recipe, numbering: { unit: "row", runs: [] } };
}
