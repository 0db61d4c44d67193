import { el } from "../../common/dom.js";
import { ask } from "../widgets/ask.js";
import { iconButton } from "../widgets/buttons.js";
import { toast } from "../widgets/toast.js";

const RATINGS = [
  { rating: "up", label: "Good result", question: "What worked well? (optional)" },
  { rating: "down", label: "Poor result", question: "What went wrong? (optional)" },
];

/**
 * @param {import("../conversation.js").Conversation} conversation
 * @param {import("../types.js").Generation} generation
 */
export function ratingButtons(conversation, generation) {
  return RATINGS.map(({ rating, label, question }) => {
    const box = el("textarea", { name: "answer", rows: 3, maxlength: 5000 });
    async function rate() {
      const comment = await ask(label, el("label", { class: "field" }, question, box), "Send to reviewers");
      if (comment === null) return;
      await conversation.post(generation.id, "rate", { rating, comment });
      toast("Thank you. Your rating is in the review queue.");
    }
    return iconButton(`thumbs-${rating}`, label, rate, { "aria-pressed": `${generation.rating === rating}` });
  });
}
