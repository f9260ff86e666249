import { Redis, type RedisOptions } from "ioredis";
import { InputError } from "../../errors.ts";
import { VERSION } from "../../version.ts";
import type { FitJob } from "../job.ts";

// Names carry the release, so a worker of another release never takes a job: its fits could differ.
export const QUEUE_NAME = `rankfolio-${VERSION}`;
/** Exists for as long as some worker keeps renewing it. */
export const HEARTBEAT_KEY = `${QUEUE_NAME}:heartbeat`;

export interface JobMessage {
  /** The content hash under which the dataset lies on the server. */
  readonly dataset: string;
  readonly job: FitJob;
}

const CONNECT_MILLISECONDS = 4000;
const RECONNECT_MILLISECONDS = 250;

/** The server's address without its user and password, which is all that may be shown. */
export function publicAddress(url: string): string {
  const parsed = URL.parse(url);
  if (!parsed?.host || !["redis:", "rediss:"].includes(parsed.protocol)) {
    throw new InputError(
      "--queue must be a URL such as redis://host:6379, or rediss:// for TLS. Percent-encode any / ? # or @ in a password.",
    );
  }
  return `${parsed.protocol}//${parsed.host}`;
}

/** Connects at once or says why not. The connection then outlives restarts of the server. */
export async function connect(
  url: string,
  options: Pick<RedisOptions, "maxRetriesPerRequest" | "enableOfflineQueue" | "commandTimeout">,
): Promise<Redis> {
  const address = publicAddress(url);
  const redis = new Redis(url, { ...options, lazyConnect: true, retryStrategy: () => RECONNECT_MILLISECONDS });
  let timer: NodeJS.Timeout | undefined;
  // The listener stays, because later errors are outages that reconnecting mends.
  const refused = new Promise<never>((_, reject) => {
    redis.on("error", reject);
    timer = setTimeout(() => reject(new Error("no answer")), CONNECT_MILLISECONDS);
  });
  try {
    await Promise.race([refused, redis.connect().then(() => redis.ping())]);
    return redis;
  } catch (error) {
    redis.disconnect();
    const { message, code } = error as NodeJS.ErrnoException;
    throw new InputError(
      `Cannot use the --queue server at ${address} (${message || code}). Check that it is running, and the URL's port and password.`,
    );
  } finally {
    clearTimeout(timer);
  }
}
