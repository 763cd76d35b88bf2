// What the page uses of the documents in docs/reference/console-api.md.

type Values = Record<string, string>;

interface Completeness {
  complete_until: string | null;
  watermark_lag_ms: number | null;
}

interface Finding {
  level: string;
  problem: string;
  remedy: string;
}

interface CassandraNode {
  id: string;
  state: string;
  heartbeat_age_ms: number | null;
  lag_ms: number | null;
  last_change_age_ms: number | null;
  cdc_raw_left_ms: number | null;
  cassandra: {
    address: string;
    cdc_raw_bytes: number;
    cdc_raw_limit_bytes: number;
    cdc_block_writes: boolean;
    spool_bytes: number;
    log_bytes_per_second: number;
  } | null;
}

interface Sink extends Completeness {
  name: string;
  state: string;
  tasks: number;
}

interface Snapshot {
  state: string;
  percent: number;
}

interface TableLine {
  name: string;
  snapshot: Snapshot;
  changes_per_second: number | null;
  lag_ms: number | null;
  sinks: number;
  lacking: number;
  blocked_in: string[];
}

interface Overview {
  prefix: string;
  age_ms: number;
  problem: string | null;
  holds_back: { kind: string; name: string; reason: string } | null;
  nodes: CassandraNode[];
  reconciler: Completeness & { state: string; threads: number };
  sinks: Sink[];
  tables: TableLine[];
  parked: number;
  errors: number;
  warnings: number;
  findings: Finding[];
  notes: string[];
}

interface Column {
  name: string;
  type: string;
  kind: string;
  excluded: boolean;
}

interface TableCopy extends Completeness {
  events: number;
  set_aside: number;
  set_aside_reason: string;
  blocked: string;
  replaying: string;
}

interface TableDetail extends Completeness {
  name: string;
  topic: string;
  columns: Column[];
  snapshot: Snapshot;
  snapshot_seconds_left: number;
  snapshots: { node: string; phase: string; percent: number; description: string }[];
  parked: number;
  withheld: number;
  reconciler: { events: number };
  sinks: Record<string, TableCopy>;
  stop: { detail: string } | null;
  history: {
    times: number[];
    changes_per_second: (number | null)[];
    lag_ms: (number | null)[];
    sink_lag_ms: Record<string, (number | null)[]>;
  };
}

interface SinkDetail extends Sink {
  tables: Record<string, TableCopy>;
}

interface RowEvent {
  partition: number;
  offset: number;
  time: string;
  op: string;
  cause: string;
  before: Values | null;
  after: Values | null;
  changed: string[];
}

interface LatestEvents {
  events: RowEvent[];
  position: string;
  skipped: boolean;
}

interface RowCopy {
  name: string;
  state: string;
  values: Values | null;
  differing: string[];
  note: string;
}

interface RowWrite {
  written_at: string;
  timestamp: string;
  published_at: string;
  kind: string;
  cells: Values;
  nodes: { id: string; address: string | null }[];
}

interface RowTrace {
  table: string;
  verdict: string;
  summary: string;
  columns: Column[];
  copies: RowCopy[];
  changes: RowWrite[];
  search_complete: boolean;
  notes: string[];
}

interface SetAside {
  parked_count: number;
  parked: { time: string; stage: string; table: string; bytes: number; origin: string; reason: string }[];
  rows: { table: string; sink: string | null; count: number; reason: string }[];
}

interface Diagnosis {
  errors: number;
  warnings: number;
  checks: { name: string; result: string; findings: Finding[] }[];
}

interface ActionRequest {
  action: string;
  table?: string;
  sink?: string;
  key?: string[];
}

interface Plan {
  title: string;
  effects: string[];
  read_only: boolean;
}

interface WrongRows {
  missing: number;
  extra: number;
  different: number;
  rows: { key: Record<string, unknown> | string; kind: string; columns: string[]; note: string }[];
}

interface VerifyResult {
  table: string;
  sink: string | null;
  verdict: string;
  note: string;
  rows: number;
  found: WrongRows;
  left: WrongRows;
}

interface ActionRun extends ActionRequest {
  id: number;
  title: string;
  started_at: string;
  state: string;
  message: string;
  done: number | null;
  stoppable: boolean;
  results: VerifyResult[];
}

/** What a view is made with. Its signal ends when the user leaves it. */
interface Visit {
  name: string;
  query: URLSearchParams;
  signal: AbortSignal;
  overview: import("./api.js").Feed<Overview>;
}

interface View {
  title: string;
  draw(): unknown;
}
