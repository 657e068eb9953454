import { projectApi } from "@deskhand/protocol";
import type { TestServer } from "./server.ts";

/** Names as long as people make them, with and without places at which a line can break. */
export const LONG = {
  project: "Warehouse replenishment and supplier reconciliation for the northern distribution region",
  title: "Reconcile the quarterly supplier invoices against the warehouse's receipts, and report every mismatch",
  base: "release/2031-northern-distribution-region-long-term-support-maintenance",
  folder: "supplier_reconciliation_and_quarterly_replenishment_reports",
  file: "QuarterlySupplierInvoiceReconciliationAgainstWarehouseReceiptsFinalVersion.md",
  host: "artifacts-mirror-for-the-northern-distribution-region-warehouse",
  model: "northern-distribution-fine-tune-2031-03-14-instruct-long-context-preview",
  variable: "NORTHERN_DISTRIBUTION_REGION_SUPPLIER_PORTAL_ACCESS_TOKEN",
};

export async function addLongProject(server: TestServer) {
  const upstream = server.upstream();
  upstream.git("branch", LONG.base, "main");
  const body = {
    name: LONG.project,
    repositories: [{ url: upstream.path, baseBranch: LONG.base }],
    settings: { provider: "scripted" },
  };
  return { ...(await server.api.call(projectApi.create, { body })), upstream };
}
