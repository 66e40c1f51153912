declare module "*.css";

/** The part of the library that we use. It ships no types. */
declare module "d3-flame-graph" {
  export interface Cell<T> {
    id: number;
    data: T;
    /** Its edges, as shares of the width. */
    x0: number;
    x1: number;
    highlight?: boolean;
    parent: Cell<T> | null;
    children?: Cell<T>[];
  }

  export interface Chart<T> {
    (selection: unknown): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    transitionDuration(milliseconds: number): this;
    inverted(on: boolean): this;
    resetHeightOnZoom(on: boolean): this;
    setColorMapper(color: (cell: Cell<T>) => string): this;
    getName(name: (cell: Cell<T>) => string): this;
    setLabelHandler(label: (cell: Cell<T>) => string): this;
    setSearchMatch(match: (cell: Cell<T>, term: string) => boolean): this;
    onClick(handler: (cell: Cell<T>) => void): this;
    onHover(handler: (cell: Cell<T>) => void): this;
    findById(id: number): Cell<T> | null | undefined;
    zoomTo(cell: Cell<T>): void;
    search(term: string): void;
  }

  export default function flamegraph<T>(): Chart<T>;
}
