// Deskhand may share its account with a person, so what it wrote on a forge is told by a mark that pages hide.

/** The first line of Deskhand's answer to a label or a mention. */
export const answerMark = (id: string): string => `<!-- deskhand:answer ${id} -->`;

/** Whether Deskhand wrote this comment or description. A reply that quotes one is its author's own. */
export const isOwn = (text: string): boolean => /^<!-- deskhand:(answer \S+|evidence) -->/m.test(text);
