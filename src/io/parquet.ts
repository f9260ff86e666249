import type { Connection } from "@duckdb/node-bindings";
import { checkSize, distinctCells, type Frame, type RawColumn } from "../panel/frame.ts";
import { duckdb, fileLiteral, withConnection } from "./duckdb.ts";
import { columnNames } from "./header.ts";
import type { FrameRequest } from "./request.ts";
import { select, type Selection, selectTexts } from "./select.ts";

/** The metadata key that marks our files. Its value lists the true column names, which DuckDB may have altered. */
export const PARQUET_TAG = "rankfolio";

const MINUTE = 60_000;
const NUMERIC = /^(BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL)$/;
const TEMPORAL = /^(DATE|TIMESTAMP)/;

/** A Parquet file's key-value metadata. */
export async function parquetMetadata(connection: Connection, path: string): Promise<Map<string, string>> {
  const pairs = await selectTexts(
    connection,
    ["key", "try(decode(value))"],
    `parquet_kv_metadata(${fileLiteral(path)})`,
  );
  return new Map(pairs.map(([key, value]) => [key, value]));
}

/** Parquet stores instants. The zone that they were in survives only in what pandas or Arrow noted beside them. */
function zoneOf(metadata: Map<string, string>, name: string): string {
  type Note = { columns?: { field_name: string; metadata?: { timezone?: string } }[] };
  const note = JSON.parse(metadata.get("pandas") ?? "{}") as Note;
  const schema = Buffer.from(metadata.get("ARROW:schema") ?? "", "base64").toString("latin1");
  return (
    note.columns?.find((column) => column.field_name === name)?.metadata?.timezone ??
    /(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|Etc|US)\/[\w/+-]+|[+-]\d\d:\d\d/.exec(schema)?.[0] ??
    "UTC"
  );
}

function clockOf(zone: string): (time: number) => string {
  const fixed = /^(?:UTC)?(?:([+-])(\d\d):(\d\d))?$/.exec(zone);
  if (!fixed) {
    const format = new Intl.DateTimeFormat("sv-SE", { timeZone: zone, dateStyle: "short", timeStyle: "medium" });
    return (time) => format.format(time);
  }
  const [, sign = "+", hours = 0, minutes = 0] = fixed;
  const offset = Number(`${sign}1`) * (60 * Number(hours) + Number(minutes)) * MINUTE;
  return (time) => new Date(time + offset).toISOString().slice(0, 19).replace("T", " ");
}

function localTimes(minutes: RawColumn, zone: string): RawColumn {
  const { cells, codes } = distinctCells(minutes);
  const clock = clockOf(zone);
  const write = (minute: number): string =>
    Number.isNaN(minute) ? "" : clock(minute * MINUTE).replace(" 00:00:00", "");
  return { cells: (cells as number[]).map(write), codes };
}

/** DuckDB renames columns that differ only by letter case; the file knows better. */
async function trueNames(connection: Connection, path: string, seen: string[], tag?: string): Promise<string[]> {
  const stored =
    tag === undefined
      ? (await selectTexts(connection, ["name"], `parquet_schema(${fileLiteral(path)})`)).flat().slice(1)
      : (JSON.parse(tag) as string[]);
  // Other programs copy metadata into files whose columns they have changed, hence the check.
  const fits =
    stored.length === seen.length &&
    stored.every((name, at) => seen[at].replace(/_\d+$/, "") === name || seen[at] === name);
  return fits ? stored : seen;
}

/** Reads a Parquet file. FLOAT columns stay 32 bits wide. */
export function readParquet(path: string, request: FrameRequest): Promise<Frame> {
  return withConnection(async (connection) => {
    const api = duckdb();
    const sql = `read_parquet(${fileLiteral(path)}, hive_partitioning = false)`;
    const statement = await api.prepare(connection, `FROM ${sql}`);
    const positions = Array.from({ length: api.prepared_statement_column_count(statement) }, (_, at) => at);
    const types = positions.map((at) => api.Type[api.prepared_statement_column_type(statement, at)]);
    let names = positions.map((at) => api.prepared_statement_column_name(statement, at));
    const mayBeRenamed = names.some((name) => /_\d+$/.test(name));
    const needsMetadata = mayBeRenamed || types.some((type) => type.startsWith("TIMESTAMP_TZ"));
    const metadata = needsMetadata ? await parquetMetadata(connection, path) : new Map<string, string>();
    if (mayBeRenamed) names = await trueNames(connection, path, names, metadata.get(PARQUET_TAG));
    names = columnNames(path, names);

    const rowCount = Number((await selectTexts(connection, ["count(*)"], sql))[0][0]);
    const used = positions.filter((at) => !request.isUnused(names[at]));
    checkSize(path, rowCount, used.length);
    const selections = used.map((at): Selection => {
      const [column, type] = [`#${at + 1}`, types[at]];
      if (type === "DATE") return { sql: `(${column} - DATE '1970-01-01') * 1440`, type: "DOUBLE" };
      if (TEMPORAL.test(type)) return { sql: `floor(epoch_ms(${column}) / ${MINUTE})`, type: "DOUBLE" };
      if (!NUMERIC.test(type) || request.isText(names[at])) return { sql: column, type: "VARCHAR" };
      return { sql: column, type: type === "FLOAT" ? "FLOAT" : "DOUBLE" };
    });
    const values = await select(connection, selections, { sql, source: path, expectedRows: rowCount });

    const columns = new Map<string, RawColumn>(names.map((name) => [name, { cells: [] }]));
    used.forEach((at, position) => {
      const zone = types[at].startsWith("TIMESTAMP_TZ") ? zoneOf(metadata, names[at]) : "UTC";
      columns.set(names[at], TEMPORAL.test(types[at]) ? localTimes(values[position], zone) : values[position]);
    });
    return { source: path, rowCount, columns, locate: rowNumber };
  });
}

// Not a closure, which would keep the unsorted columns alive.
function rowNumber(row: number): string {
  return `row ${row + 1}`;
}
