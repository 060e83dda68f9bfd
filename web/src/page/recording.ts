/** The frames of a run, thinned out evenly when there are too many to keep. */

const MOST_FRAMES = 120;

export class Recording {
  frames: string[] = [];
  latest: string | undefined;
  private seen = 0;
  private stride = 1;

  add(frame: string): void {
    this.latest = frame;
    if (this.seen++ % this.stride === 0) this.frames.push(frame);
    if (this.frames.length <= MOST_FRAMES) return;
    this.frames = this.frames.filter((_, index) => index % 2 === 0);
    this.stride *= 2;
  }
}
