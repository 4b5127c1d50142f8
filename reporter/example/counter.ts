import { DurableObject } from "cloudflare:workers";

const KEPT_MS = 5 * 60_000;

/** The requests of one subject against one limit in one window. Being one object, it counts exactly. */
export class Counter extends DurableObject {
  async increment(): Promise<number> {
    const count = (this.ctx.storage.kv.get<number>("count") ?? 0) + 1;
    this.ctx.storage.kv.put("count", count);
    if (count === 1) await this.ctx.storage.setAlarm(Date.now() + KEPT_MS);
    return count;
  }

  override async alarm(): Promise<void> {
    await this.ctx.storage.deleteAll();
  }
}
