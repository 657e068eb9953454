import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";

/** The web gateway's only way out. */
export interface Network {
  resolve(host: string): Promise<string[]>;
  /** Connects to whichever of the addresses answers. It looks nothing up. */
  dial(addresses: string[], port: number, signal: AbortSignal): Promise<Socket>;
}

export const systemNetwork: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),

  async dial(addresses, port, signal) {
    signal.throwIfAborted();
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    // Given a name, Node tries each address in turn. The name is only ever passed to this `lookup`.
    const socket = connect({
      host: "checked.invalid",
      port,
      lookup: (_name, _options, answer) => process.nextTick(answer, null, found),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: 1500,
      noDelay: true,
    });
    try {
      await once(socket, "connect", { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },
};
