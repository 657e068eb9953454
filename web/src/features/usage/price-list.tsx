import { describeRates, type SourcedPrice, sourceLabels, usageApi } from "@deskhand/protocol";
import { Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { DialogIconButton, IconButton, Row, RowList, toast } from "../../ui/index.ts";
import { PriceDialog } from "./price-dialog.tsx";
import { usePrices } from "./queries.ts";

function PriceRow({ price }: { price: SourcedPrice }): ReactNode {
  const remove = useCall(usageApi.removePrice, { onError: toast.error });
  const { provider, model, source } = price;
  return (
    <Row
      heading={
        <>
          {model} <span className="ml-1 font-normal text-muted">{provider}</span>
        </>
      }
      detail={`${describeRates(price)}, ${sourceLabels[source]}`}
    >
      <DialogIconButton
        icon={Pencil}
        label={`Change the price of ${model}`}
        dialog={(close) => <PriceDialog price={price} onClose={close} />}
      />
      {source === "person" && (
        <IconButton
          icon={Trash2}
          label={`Remove the price of ${model}`}
          onClick={() => remove.mutate({ query: { provider, model } })}
        />
      )}
    </Row>
  );
}

export function PriceList(): ReactNode {
  const prices = usePrices();
  return (
    <RowList query={prices} empty="None of your own. A model with no known price shows tokens and no cost.">
      {(price) => <PriceRow key={`${price.provider} ${price.model}`} price={price} />}
    </RowList>
  );
}
