// Array access by address and position. The optimiser inlines all of these.

export function at<T>(array: usize, position: i32): T {
  return load<T>(array + (usize(position) << alignof<T>()));
}

export function floatAt(array: usize, position: i32, single: bool): f64 {
  return single ? f64(at<f32>(array, position)) : at<f64>(array, position);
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
