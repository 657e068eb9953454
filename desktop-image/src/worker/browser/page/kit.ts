/// <reference lib="dom" />
// biome-ignore-all lint/performance/useDomNodeTextContent: the agent should read what a person would see

// The functions of this folder run in the page, so each can use nothing from outside its own body but a `Kit`.

export interface Kit {
  /** As they are drawn: through shadow roots and slots. */
  childrenOf(element: Element): Node[];
  elementsIn(root: Element): Element[];
  isShown(element: Element): boolean;
  /** Empty unless it is something to act on. */
  roleOf(element: Element): string;
  nameOf(element: Element): string;
  /** Such as `button "Save" [ref=kqd3]`. */
  describe(element: Element): string;
  withReference(reference: string): Element | undefined;
  /** What a pointer aimed at the element would hit instead, if anything. */
  coverOf(element: Element): Element | undefined;
}

/** A document keeps its kit, so an element keeps its reference. The prefix tells it from those of other documents. */
export function kitOfDocument(prefix: string): Kit {
  const key = Symbol.for("deskhand");
  const kept = (document as unknown as Record<symbol, Kit | undefined>)[key];
  if (kept) return kept;

  const CONTROL = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|\w+box|slider|spinbutton)$/;
  const ROLES: Record<string, string> = { button: "button", summary: "button", select: "select", textarea: "textbox" };
  const references = new WeakMap<Element, string>();
  const elements = new Map<string, WeakRef<Element>>();
  const parentOf = (node: Element) => node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot)?.host;
  const points = (element?: Element) => element !== undefined && getComputedStyle(element).cursor === "pointer";

  function referenceOf(element: Element): string {
    const reference = references.get(element) ?? `${prefix}${elements.size + 1}`;
    references.set(element, reference);
    elements.set(reference, new WeakRef(element));
    return reference;
  }

  const kit: Kit = {
    childrenOf(element) {
      const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
      return assigned.length > 0 ? assigned : Array.from((element.shadowRoot ?? element).childNodes);
    },
    elementsIn: (root) => [
      root,
      ...kit.childrenOf(root).flatMap((child) => (child instanceof Element ? kit.elementsIn(child) : [])),
    ],
    isShown(element) {
      const drawn = element.closest("select") ?? element;
      return drawn.checkVisibility({ visibilityProperty: true }) && drawn.getClientRects().length > 0;
    },
    roleOf(element) {
      const stated = element.getAttribute("role") ?? "";
      if (CONTROL.test(stated)) return stated;
      if (element instanceof HTMLInputElement) {
        if (/^(submit|reset|image)$/.test(element.type)) return "button";
        return element.type === "text" ? "textbox" : element.type;
      }
      if (element.matches("a[href]")) return "link";
      if (element.matches("option")) return "option";
      if (element.matches("[contenteditable]:not([contenteditable=false])")) return "textbox";
      const invites = element.matches("[onclick], [tabindex='0']") || (points(element) && !points(parentOf(element)));
      return ROLES[element.localName] ?? (invites ? "clickable" : "");
    },
    nameOf(element) {
      const field = element as Partial<HTMLInputElement>;
      const root = element.getRootNode() as Document;
      const labelledBy = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
      const ownText = (label: Element) =>
        Array.from(label.childNodes, (node) => (node.contains(element) ? "" : node.textContent)).join("");
      const names = [
        labelledBy.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" "),
        element.getAttribute("aria-label"),
        Array.from(field.labels ?? [], ownText).join(" "),
        element.matches("select, textarea") ? "" : (field.innerText ?? element.textContent),
        element.matches("input:is([type=submit], [type=reset], [type=button])") ? field.value : "",
        ...["alt", "placeholder", "title", "name"].map((name) => element.getAttribute(name)),
        element.querySelector("img[alt]")?.getAttribute("alt"),
        element.querySelector("svg title")?.textContent,
        element.shadowRoot || element.querySelector("slot")
          ? kit
              .elementsIn(element)
              .flatMap((part) => (part.matches("style") ? [] : kit.childrenOf(part)))
              .map((node) => (node instanceof Text ? node.data : ""))
              .join("")
          : "",
      ];
      return names.map((name) => name?.replace(/\s+/g, " ").trim()).find(Boolean) ?? "";
    },
    describe(element) {
      const name = kit.nameOf(element).slice(0, 100);
      const kind = kit.roleOf(element) || element.localName;
      return `${kind}${name && ` ${JSON.stringify(name)}`} [ref=${referenceOf(element)}]`;
    },
    withReference(reference) {
      const element = elements.get(reference)?.deref();
      return element?.isConnected ? element : undefined;
    },
    coverOf(element) {
      const box = Array.from(element.getClientRects()).find(({ width, height }) => width >= 1 && height >= 1);
      if (!box) return undefined;
      const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
      const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
      const hit = (element.getRootNode() as Document).elementFromPoint(x, y) ?? undefined;
      for (let part = hit; part; part = parentOf(part)) if (part === element) return undefined;
      // A control's own label or icon takes the pointer for it.
      if (hit?.closest("label")?.control === element || (hit?.contains(element) && kit.roleOf(hit))) return undefined;
      return hit;
    },
  };
  Object.defineProperty(document, key, { value: kit });
  return kit;
}
