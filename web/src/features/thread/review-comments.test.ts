import { expect, test } from "vitest";
import { readReview } from "./review-comments.ts";

test("sent comments are taken apart, and what was quoted or written stays as it was", () => {
  const message = [
    "2 comments on the changes:",
    "**1.** `a.py` in shop, line 2",
    ">   a * b * c\n> \n> > d",
    "Keep __init__.\n\n**3.** Really.",
    "**2.** `b.py` in shop, line 9",
    "Why?",
  ].join("\n\n");
  expect(readReview(message)).toEqual({
    heading: "2 comments on the changes",
    comments: [
      {
        number: 1,
        place: "`a.py` in shop, line 2",
        quote: "  a * b * c\n\n> d",
        text: "Keep __init__.\n\n**3.** Really.",
      },
      { number: 2, place: "`b.py` in shop, line 9", quote: "", text: "Why?" },
    ],
  });
});

test.each([
  "Make it **bold**",
  "One comment on the plan:\n\nIt is too long.",
  "0 comments on the plan:\n\nWell done.",
  "2 comments on the plan:\n\n**1.** `design.md`\n\nOnly one.",
])("%j is an ordinary message", (message) => {
  expect(readReview(message)).toBeNull();
});
