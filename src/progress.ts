export interface Progress {
  /** What is being done, in a word or two. */
  stage: string;
  done: number;
  total: number;
  /** How it is going, such as a training's loss. */
  note?: string;
}

/** How a caller follows long work, and stops it. */
export interface ProgressOptions {
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
