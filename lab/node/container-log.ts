/** Beyond this many characters the oldest lines go, as they do when a kubelet rotates a log. */
const CAPACITY = 4_000_000;

export interface ContainerLogLine {
  /** Epoch milliseconds. */
  at: number;
  /** RFC 3339 with nine decimals, as the kubelet prints it. No two lines of a log have the same. */
  stamp: string;
  text: string;
}

export interface LogListener {
  line(line: ContainerLogLine): void;
  end(): void;
}

/** The output of one run of one container. */
export class ContainerLog {
  lines: ContainerLogLine[] = [];
  private readonly followers = new Set<LogListener>();
  private size = 0;
  private sameMillisecond = 0;
  private ended = false;

  write(output: string): void {
    if (this.ended) return;
    for (const text of output.split('\n')) {
      const previous = this.lines.at(-1)?.at ?? 0;
      const at = Math.max(Date.now(), previous);
      this.sameMillisecond = at === previous ? this.sameMillisecond + 1 : 0;
      const stamp = new Date(at).toISOString().replace('Z', `${String(this.sameMillisecond).padStart(6, '0')}Z`);
      const line = { at, stamp, text };
      this.lines.push(line);
      this.size += stamp.length + text.length;
      for (const follower of this.followers) follower.line(line);
    }
    if (this.size > CAPACITY) this.rotate();
  }

  /** In the format of klog, which every OpenShift component logs with. */
  klog(severity: 'I' | 'W' | 'E' | 'F', source: string, message: string): void {
    const now = new Date().toISOString();
    this.write(
      `${severity}${now.slice(5, 7)}${now.slice(8, 10)} ${now.slice(11, 23)}000       1 ${source}] ${message}`,
    );
  }

  /** Returns a function that stops following. */
  follow(follower: LogListener): () => void {
    if (this.ended) follower.end();
    else this.followers.add(follower);
    return () => void this.followers.delete(follower);
  }

  end(): void {
    this.ended = true;
    for (const follower of this.followers) follower.end();
    this.followers.clear();
  }

  private rotate(): void {
    this.lines = this.lines.slice(Math.ceil(this.lines.length / 4));
    this.size = this.lines.reduce((sum, { stamp, text }) => sum + stamp.length + text.length, 0);
  }
}
