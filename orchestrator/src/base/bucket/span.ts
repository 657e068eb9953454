export interface Span {
  start: number;
  length: number;
}
