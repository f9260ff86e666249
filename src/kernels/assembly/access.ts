// Array access by address and position. The optimiser inlines all of these.

export function at<T>(array: usize, position: i32): T {
  return load<T>(array + (usize(position) << alignof<T>()));
}

export function put<T>(array: usize, position: i32, value: T): void {
  store<T>(array + (usize(position) << alignof<T>()), value);
}

export function sumLanes(lanes: v128): f32 {
  return (
    f32x4.extract_lane(lanes, 0) +
    f32x4.extract_lane(lanes, 1) +
    (f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3))
  );
}

/** Zeroes a region, up to a multiple of sixteen bytes. */
export function clear(address: usize, bytes: usize): void {
  const zero = i32x4.splat(0);
  for (const end = address + bytes; address < end; address += 16) v128.store(address, zero);
}

/** For regions that do not overlap, of a multiple of four bytes. `memory.copy` goes a word at a time in shared memory. */
export function copy(target: usize, source: usize, bytes: usize): void {
  let offset: usize = 0;
  for (; offset + 16 <= bytes; offset += 16) v128.store(target + offset, v128.load(source + offset));
  for (; offset < bytes; offset += 4) store<u32>(target + offset, load<u32>(source + offset));
}
