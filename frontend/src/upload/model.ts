// The answers of `POST runs/preview/` and `POST runs/`, as far as the page uses them.

export type Fields = Record<string, string>;

export interface Metric {
  name: string;
  unit: string;
  better: string;
  known: boolean;
}

export interface Column {
  key: string;
  header: string;
  holds: string;
  tag: string;
  metric: Metric | null;
  caption: string;
}

export interface Table {
  sheet: string;
  sheets: string[];
  header_line: number | null;
  columns: Column[];
  block: { metric: Metric | null; headers: string } | null;
  rows: string[][];
  row_count: number;
}

export interface Folder {
  placeholders: string[];
  file_count: number;
  matched: number;
  paths: { path: string; fields: Fields | null }[];
}

export interface Result {
  workload: string;
  concurrency: number | null;
  metrics: Record<string, { value: number; stddev: number | null; n: number | null }>;
}

export interface Run {
  tags: Fields;
  started_at: string | null;
  commit: string;
  notes: string[];
  stored_at: string | null;
  results: Result[];
  result_count: number;
}

export interface Outcome {
  formats: string[];
  runs: Run[];
  new_runs: number;
  new_values: number;
  new_notes: number;
  stored_runs: number;
  oldest_and_newest: [Fields, Fields] | null;
  chart: string | null;
  warnings: { code: string; message: string }[];
}

export interface Preview {
  fields: Fields;
  curl: string;
  guessed: string[];
  remembered: boolean;
  restored: Fields;
  is_table: boolean;
  table: Table | null;
  folder: Folder | null;
  problem: string | null;
  outcome: Outcome | null;
}

export interface Stored {
  runs: { url: string }[];
}
