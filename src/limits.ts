/** Input beyond these sizes is refused before memory is set aside for it. */
export const LIMITS = {
  rows: 20_000_000,
  columns: 2000,
  /** Rows times columns. A fit holds two bytes a cell inside WebAssembly's 4 GiB. */
  cells: 1_200_000_000,
  trials: 2000,
  leaves: 4096,
} as const;
