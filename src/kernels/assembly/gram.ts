// Products of columns, two rows a vector and four columns at a time, so that each loaded value is used four times.
import { at, put } from "./access";

function addTotal(products: usize, position: i32, lanes: v128): void {
  put<f64>(
    products,
    position,
    at<f64>(products, position) + f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1),
  );
}

/**
 * Adds the products of a block's columns to the lower triangle of `products`.
 * The block is `columns` runs of `rows` f64, `stride` bytes apart. `rows` is even and `columns` a multiple of four.
 */
export function addGram(block: usize, rows: i32, stride: usize, columns: i32, products: usize): void {
  for (let column = 0; column < columns; column++) {
    const own = block + column * stride;
    for (let other = 0; other <= column; other += 4) {
      let first = f64x2.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      const others = block + other * stride;
      for (let offset: usize = 0; offset < usize(rows) << 3; offset += 16) {
        const values = v128.load(own + offset);
        first = f64x2.add(first, f64x2.mul(values, v128.load(others + offset)));
        second = f64x2.add(second, f64x2.mul(values, v128.load(others + stride + offset)));
        third = f64x2.add(third, f64x2.mul(values, v128.load(others + 2 * stride + offset)));
        fourth = f64x2.add(fourth, f64x2.mul(values, v128.load(others + 3 * stride + offset)));
      }
      const position = column * columns + other;
      inline.always(addTotal(products, position, first));
      inline.always(addTotal(products, position + 1, second));
      inline.always(addTotal(products, position + 2, third));
      inline.always(addTotal(products, position + 3, fourth));
    }
  }
}
