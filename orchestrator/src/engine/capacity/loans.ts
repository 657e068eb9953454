export type Borrower = "builder" | "spare";

export interface Loan {
  /** Safe to repeat, and to call after giving way. */
  release(): void;
}

/** The places that sandboxes of no task have on loan. A task never waits for one of them. */
export interface Loans {
  count(borrower?: Borrower): number;
  /** `places` is how many may be on loan in all. */
  lend(borrower: Borrower, places: number, giveWay: () => void): Loan | null;
  /** Spares give way before builders, and the newest first, since it has the least to lose. */
  keepWithin(places: number): void;
}

export function createLoans(): Loans {
  let lent: { borrower: Borrower; giveWay(): void }[] = [];
  const of = (wanted: Borrower) => lent.filter(({ borrower }) => borrower === wanted);

  function keepWithin(places: number): void {
    lent = [...of("builder"), ...of("spare")];
    for (const { giveWay } of lent.splice(Math.max(0, places))) giveWay();
  }

  return {
    keepWithin,
    count: (borrower) => (borrower ? of(borrower) : lent).length,
    lend(borrower, places, giveWay) {
      if ((borrower === "builder" ? of("builder") : lent).length >= places) return null;
      keepWithin(places - 1);
      const loan = { borrower, giveWay };
      lent.push(loan);
      return {
        release() {
          lent = lent.filter((other) => other !== loan);
        },
      };
    },
  };
}
