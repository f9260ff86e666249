import { at } from "./access";

/**
 * Moves the rows that go left to the front of the list, keeping both sides in order, and returns their number.
 * Each row is written to both sides and only one side advances, so there is no branch to mispredict.
 * `shift` wraps the missing bin, which is the last, round to zero when missing values go left.
 */
export function partitionRows(
  rowList: usize,
  rows: i32,
  column: usize,
  shift: u32,
  threshold: u32,
  scratch: usize,
): i32 {
  let left = rowList;
  let right = scratch;
  for (let address = rowList, end = rowList + (usize(rows) << 2); address < end; address += 4) {
    const row = load<i32>(address);
    const step = ((threshold - ((u32(at<u8>(column, row)) + shift) & 255)) >> 29) & 4;
    store<i32>(left, row);
    store<i32>(right, row);
    right += step;
    left += step ^ 4;
  }
  memory.copy(left, scratch, right - scratch);
  return i32((left - rowList) >> 2);
}
