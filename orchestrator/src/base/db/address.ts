import pg from "pg";

// node-postgres and libpq, which `pg_dump` uses, read the same address differently. These give both libpq's meaning.

/** Only the query is parsed, since an address such as `postgres://me@/db?host=/run` is no URL. */
function withQuery(url: string, change: (query: URLSearchParams) => void): string {
  const [address = "", ...rest] = url.split("?");
  const query = new URLSearchParams(rest.join("?").replaceAll("+", "%2B"));
  change(query);
  // libpq reads a plus as itself.
  return query.size > 0 ? `${address}?${query.toString().replaceAll("+", "%20")}` : address;
}

export function poolConfigOf(url: string): pg.PoolConfig {
  const connectionString = withQuery(url, (query) => {
    const mode = query.get("sslmode");
    if (query.get("sslrootcert") === "system") {
      query.delete("sslrootcert");
      query.set("sslmode", "verify-full");
    } else if (mode === "require" || mode === "prefer" || (mode === "verify-ca" && query.has("sslrootcert"))) {
      query.set("uselibpqcompat", "true");
    }
  });
  return { connectionString };
}

/** What a program of Postgres is given to reach a database. */
export interface Login {
  address: string;
  env: NodeJS.ProcessEnv;
}

/** The password travels in the environment, because other users can read a command's arguments. */
export function loginOf(url: string): Login {
  const { password } = new pg.Client(poolConfigOf(url));
  const address = withQuery(url.replace(/^(\w+:\/\/[^:/@]*):[^/]*@/, "$1@"), (query) => {
    query.delete("password");
    query.delete("uselibpqcompat");
    const mode = query.get("sslmode");
    if (mode === "no-verify") query.set("sslmode", "require");
    if (mode?.startsWith("verify-") && !query.has("sslrootcert")) {
      query.set("sslmode", "verify-full");
      query.set("sslrootcert", "system");
    }
  });
  return { address, env: password ? { PGPASSWORD: password } : {} };
}
