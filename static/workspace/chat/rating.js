import { iconButton } from "../widgets/buttons.js";
import { ask, commentBox } from "../widgets/dialogs.js";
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
    async function rate() {
      const box = commentBox({ key: `${generation.id}/${rating}`, label: question, maxLength: 5000 });
      const comment = await ask(label, box, "Send to reviewers");
      if (comment === null) return;
      await conversation.post(generation.id, "rate", { rating, comment });
      toast("Thank you. Your rating is in the review queue.");
    }
    return iconButton(`thumbs-${rating}`, label, rate, { pressed: generation.rating === rating });
  });
}
