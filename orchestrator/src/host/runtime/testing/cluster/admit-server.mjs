#!/usr/bin/env node
// A chained network plugin. The firewall stands in for the sandboxes' policy, so it must not hold the server's pod.
import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";

const { prevResult } = await json(process.stdin);
if (process.env.CNI_COMMAND === "ADD") {
  const [address] = prevResult.ips[0].address.split("/");
  if (process.env.CNI_ARGS.split(";").includes("K8S_POD_NAMESPACE=deskhand"))
    execFileSync("iptables", ["--wait", "--insert", "INPUT", "--source", address, "--jump", "ACCEPT"]);
  console.log(JSON.stringify(prevResult));
}
